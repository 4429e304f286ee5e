//! A small HTTP store on loopback, which a test can make misbehave.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and the query.
    pub target: String,
    pub authorization: Option<String>,
}

pub enum Reply {
    /// Store or return the entry, as a healthy server does.
    Faithfully,
    Status(u16, &'static str),
    /// Promise more bytes than are sent, then hang up.
    CutOff,
    /// Say nothing until the client leaves.
    Silence,
}

/// Decides on a request, given how many came before it.
type Policy = dyn Fn(&Request, usize) -> Reply + Send + Sync;

struct State {
    policy: Box<Policy>,
    entries: Mutex<HashMap<String, Vec<u8>>>,
    requests: Mutex<Vec<Request>>,
}

pub struct MockServer {
    /// `127.0.0.1:PORT`
    pub address: String,
    state: Arc<State>,
}

impl MockServer {
    pub fn healthy() -> Self {
        Self::start(|_, _| Reply::Faithfully)
    }

    pub fn start(policy: impl Fn(&Request, usize) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let state = Arc::new(State { policy: Box::new(policy), entries: Mutex::default(), requests: Mutex::default() });
        let server = Self { address: listener.local_addr().unwrap().to_string(), state: Arc::clone(&state) };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&state);
                std::thread::spawn(move || state.converse(&stream));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}/cache", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().unwrap().clone()
    }
}

impl State {
    fn converse(&self, mut stream: &TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        while let Some((request, body)) = read_request(&mut reader) {
            let earlier = {
                let mut requests = self.requests.lock().unwrap();
                requests.push(request.clone());
                requests.len() - 1
            };
            let (status, body) = match (self.policy)(&request, earlier) {
                Reply::Faithfully => self.serve(&request, body),
                Reply::Status(status, text) => (status, text.into()),
                Reply::CutOff => return stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\nADBC"),
                Reply::Silence => return io::copy(&mut reader, &mut io::sink()).map(drop),
            };
            let head = format!("HTTP/1.1 {status} Mock\r\nLocation: /moved\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat())?;
        }
        Ok(())
    }

    fn serve(&self, request: &Request, body: Vec<u8>) -> (u16, Vec<u8>) {
        let mut entries = self.entries.lock().unwrap();
        let path = request.target.split('?').next().unwrap();
        if request.method == "PUT" {
            entries.insert(path.to_owned(), body);
            return (201, Vec::new());
        }
        entries.get(path).map_or((404, Vec::new()), |entry| (200, entry.clone()))
    }
}

fn read_request(reader: &mut BufReader<&TcpStream>) -> Option<(Request, Vec<u8>)> {
    let lines: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |wanted: &str| {
        let mut headers = lines.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.to_owned())
    };
    let mut words = lines.first()?.split(' ').map(str::to_owned);
    let request = Request { method: words.next()?, target: words.next()?, authorization: header("authorization") };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some((request, body))
}
