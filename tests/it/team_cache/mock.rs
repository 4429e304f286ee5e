//! A small HTTP store on loopback, which a test can make misbehave.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

const CONTINUE: &[u8] = b"HTTP/1.1 100 Continue\r\n\r\n";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and the query; to a proxy, the whole URL.
    pub target: String,
    pub authorization: Option<String>,
    pub proxy_authorization: Option<String>,
    pub host: Option<String>,
    /// The length of the body.
    pub length: usize,
    pub expects_continue: bool,
}

pub enum Reply {
    /// Store or return the entry, as a healthy server does.
    Faithfully,
    Status(u16, &'static str),
    /// Promise more bytes than are sent, then hang up.
    CutOff,
    /// Say nothing until the client leaves.
    Silence,
    /// Answer without reading the body, then hang up.
    Early(u16),
    /// Ask for the body, then hang up without reading it.
    HangUp,
    /// As a proxy, join the client to this loopback port, whatever it asked for.
    Tunnel(u16),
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
        while let Some(request) = read_request(&mut reader) {
            let earlier = {
                let mut requests = self.requests.lock().unwrap();
                requests.push(request.clone());
                requests.len() - 1
            };
            let (status, body) = match (self.policy)(&request, earlier) {
                Reply::Faithfully => self.serve(&request, read_body(&request, &mut reader)?),
                Reply::Status(status, text) => {
                    read_body(&request, &mut reader)?;
                    (status, text.into())
                }
                Reply::Early(status) => {
                    let head = format!("HTTP/1.1 {status} Mock\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
                    return stream.write_all(head.as_bytes());
                }
                Reply::HangUp => return stream.write_all(CONTINUE),
                Reply::Tunnel(port) => return tunnel(stream, port),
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

fn read_request(reader: &mut BufReader<&TcpStream>) -> Option<Request> {
    let lines: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |wanted: &str| {
        let mut headers = lines.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.to_owned())
    };
    let mut words = lines.first()?.split(' ').map(str::to_owned);
    Some(Request {
        method: words.next()?,
        target: words.next()?,
        authorization: header("authorization"),
        proxy_authorization: header("proxy-authorization"),
        host: header("host"),
        length: header("content-length").map_or(0, |length| length.parse().unwrap()),
        expects_continue: header("expect").is_some(),
    })
}

fn read_body(request: &Request, reader: &mut BufReader<&TcpStream>) -> io::Result<Vec<u8>> {
    if request.expects_continue {
        reader.get_mut().write_all(CONTINUE)?;
    }
    let mut body = vec![0; request.length];
    reader.read_exact(&mut body)?;
    Ok(body)
}

fn tunnel(mut client: &TcpStream, port: u16) -> io::Result<()> {
    let server = TcpStream::connect(("127.0.0.1", port))?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    let relay = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = io::copy(&mut from, &mut to);
        to.shutdown(Shutdown::Write)
    };
    std::thread::scope(|scope| {
        scope.spawn(|| relay(&server, client));
        relay(client, &server)
    })
}
