//! A client that sends exactly the bytes it is given, which a library would tidy up.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use assetdb::AssetDb;
use assetdb::http::{Server, ServerOptions};
use serde_json::Value;

use crate::support::TestProject;

/// Only so that a hang ends as a failure.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub address: String,
    pub token: String,
}

pub fn start(db: &AssetDb) -> (Server, Client) {
    let server = Server::start(db, ServerOptions::new().port(0)).unwrap();
    let client = Client::new(server.url(), server.token());
    (server, client)
}

/// Serves a project, and waits until it is indexed and cooked.
pub fn serve(project: &TestProject) -> (Server, Client) {
    let db = project.db();
    let before = db.last_seq().unwrap();
    let (server, client) = start(db);
    client.follow(&format!("since={before}"), &[]).until("ready");
    (server, client)
}

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        Self { address: url.replace("http://", ""), token: token.to_owned() }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.request("GET", path, &[], "")
    }

    pub fn send(&self, method: &str, path: &str, body: Value) -> Reply {
        self.request(method, path, &[("Content-Type", "application/json")], &body.to_string())
    }

    /// `path` is from `/api/v1/` unless it starts with a slash. A header with no value is left out.
    pub fn request(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        Reply::read(self.open(method, path, headers, body))
    }

    pub fn follow(&self, query: &str, headers: &[(&str, &str)]) -> Events {
        let mut stream = self.open("GET", &format!("events?{query}"), headers, "");
        assert_eq!(Reply::head(&mut stream).header("content-type"), Some("text/event-stream"));
        Events(stream)
    }

    /// HTTP/1.0, so that a body simply ends with the connection.
    pub fn open(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> BufReader<TcpStream> {
        let (bearer, length) = (format!("Bearer {}", self.token), body.len().to_string());
        let usual = [("Host", self.address.as_str()), ("Authorization", &bearer), ("Content-Length", &length)];
        let all = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name)).chain(headers);
        let head: String =
            all.filter(|(_, value)| !value.is_empty()).flat_map(|&(name, value)| [name, ": ", value, "\r\n"]).collect();
        let prefix = if path.starts_with('/') { "" } else { "/api/v1/" };
        self.write(&format!("{method} {prefix}{path} HTTP/1.0\r\n{head}\r\n{body}"))
    }

    pub fn write(&self, request: &str) -> BufReader<TcpStream> {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        BufReader::new(stream)
    }
}

pub struct Reply {
    pub status: u16,
    headers: Vec<String>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn read(mut stream: BufReader<TcpStream>) -> Self {
        let mut reply = Self::head(&mut stream);
        stream.read_to_end(&mut reply.body).unwrap();
        reply
    }

    pub fn head(stream: &mut BufReader<TcpStream>) -> Self {
        let headers: Vec<_> = stream.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        Self { status: headers[0].split(' ').nth(1).unwrap().parse().unwrap(), headers, body: Vec::new() }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The body of a success.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!((200..300).contains(&self.status), "{}: {}", self.status, self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The status and code of a failure, which must have the one shape.
    #[track_caller]
    pub fn failure(&self) -> String {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let error = &body["error"];
        assert!(
            error["message"].as_str().is_some_and(|message| !message.is_empty()),
            "{}: {}",
            self.status,
            self.text()
        );
        assert!(error["suggestions"].is_array());
        format!("{} {}", self.status, error["code"].as_str().unwrap())
    }
}

/// One field of each item of a list.
#[track_caller]
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

/// The data of each server-sent message, until the stream ends.
pub struct Events(BufReader<TcpStream>);

impl Events {
    /// All up to and with the first event of this kind.
    #[track_caller]
    pub fn until(&mut self, kind: &str) -> Vec<Value> {
        let mut seen: Vec<Value> = Vec::new();
        while seen.last().is_none_or(|event| event["kind"] != kind) {
            seen.push(self.next().expect("the stream goes on"));
        }
        seen
    }
}

impl Iterator for Events {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let (mut id, mut data, mut pauses) = (None, None::<Value>, 0);
        for line in (&mut self.0).lines() {
            match line.unwrap().split_once(':') {
                Some(("id", number)) => id = number.trim().parse().ok(),
                Some(("data", json)) => data = serde_json::from_str(json).ok(),
                // Comments keep the connection alive, and would keep a hung test alive with it.
                Some(("", _)) => pauses += 1,
                None if data.is_some() => break,
                _ => {}
            }
            assert!(pauses < 9, "no event came");
        }
        data.inspect(|data| assert_eq!(data["seq"].as_u64(), id))
    }
}
