//! The HTTP service under load, while it imports the whole project.
//!
//! Of 64 clients, 8 search all the time. The other 56 take turns of a quarter of a second at
//! look-ups and at the health route, so both are measured under the same import and searches.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::Value;

use crate::Bench;
use crate::table::Target::AtMost;
use crate::table::{duration, grouped};
use crate::timing::{median, output, run as timed};
use crate::tree::Sidecars;

const CLIENTS: usize = 64;
const SEARCHERS: usize = 8;
const TURN: Duration = Duration::from_millis(250);
/// The clients stop here even if the import has not.
const LONGEST: Duration = Duration::from_secs(120);
const QUERIES: [&str; 6] =
    ["sword", "rusty+shield", "label:hero+crate", "type:texture+mossy", "castle+door", "wolf+albedo"];

#[derive(Clone, Copy)]
enum Route {
    Health,
    LookUp,
    Search,
}

/// What one client saw: the time of each answer, by [`Route`], and how many requests failed.
#[derive(Default)]
struct Seen {
    times: [Vec<Duration>; 3],
    errors: usize,
}

pub fn run(bench: &mut Bench) {
    let tree = bench.tree(bench.size, Sidecars::With);
    output(&mut bench.assetdb(&tree.root, &["sync", "--no-import"]));
    let listed = json(&output(&mut bench.assetdb(&tree.root, &["--json", "--cached", "export"])));
    let assets = listed["assets"].as_array().expect("the export lists assets");
    let guids: Vec<&str> = assets.iter().filter_map(|asset| asset["guid"].as_str()).collect();
    let twin = bench.tree(bench.size, Sidecars::With);
    output(&mut bench.assetdb(&twin.root, &["sync", "--no-import"]));
    bench.settle();
    let alone = timed(&mut bench.assetdb(&twin.root, &["sync"]));
    bench.settle();

    let service = Service::start(bench.assetdb(&tree.root, &["--json", "serve", "--port", "0"]));
    let (on_look_ups, finished) = (AtomicBool::new(false), AtomicBool::new(false));
    let mut spent = [Duration::ZERO; 2];
    let mut monitor = service.connect();
    let mut waiting = || {
        let (_, body) = monitor.get("search?q=is:new&limit=1").expect("the service answers");
        body != b"[]"
    };
    let start = Instant::now();
    let seen: Vec<Seen> = thread::scope(|scope| {
        let client = |number: usize| {
            let (service, guids, on_look_ups, finished) = (&service, &guids, &on_look_ups, &finished);
            let route = move || match (number < SEARCHERS, on_look_ups.load(Relaxed)) {
                (true, _) => Route::Search,
                (false, true) => Route::LookUp,
                (false, false) => Route::Health,
            };
            scope.spawn(move || ask(service, guids, number, || (!finished.load(Relaxed)).then(route)))
        };
        let clients: Vec<_> = (0..CLIENTS).map(client).collect();
        let turns = scope.spawn(|| {
            while !finished.load(Relaxed) {
                for route in [Route::Health, Route::LookUp] {
                    let turn = Instant::now();
                    on_look_ups.store(matches!(route, Route::LookUp), Relaxed);
                    while turn.elapsed() < TURN && !finished.load(Relaxed) {
                        thread::sleep(TURN / 10);
                    }
                    spent[route as usize] += turn.elapsed();
                }
            }
        });
        while start.elapsed() < LONGEST && {
            thread::sleep(4 * TURN);
            waiting()
        } {}
        finished.store(true, Relaxed);
        turns.join().expect("the clock runs");
        clients.into_iter().map(|client| client.join().expect("a client runs")).collect()
    });
    let elapsed = start.elapsed();
    let work = if waiting() {
        "HTTP: the import under that load, stopped unfinished"
    } else {
        "HTTP: the import under that load"
    };

    let times =
        |route: Route| -> Vec<Duration> { seen.iter().flat_map(|one| one.times[route as usize].clone()).collect() };
    let rate = |route: Route| times(route).len() as f64 / spent[route as usize].as_secs_f64();
    let (health, look_ups) = (rate(Route::Health), rate(Route::LookUp));
    let requests: usize = seen.iter().flat_map(|one| &one.times).map(Vec::len).sum();
    let errors: usize = seen.iter().map(|one| one.errors).sum();

    let table = &mut bench.table;
    let result = format!("{errors} errors in {} requests", grouped(requests + errors));
    table.judge("HTTP: 64 clients during a full import", &result, "no errors", errors == 0);
    let result = format!(
        "{}/s, {:.2} of the health route's {}/s",
        grouped(look_ups as usize),
        look_ups / health,
        grouped(health as usize)
    );
    table.judge("HTTP: look-ups meanwhile", &result, "at least 0.5", look_ups * 2.0 >= health);
    let searches = times(Route::Search);
    let per_second = grouped((searches.len() as f64 / elapsed.as_secs_f64()) as usize);
    table.record("HTTP: searches meanwhile, best 50", &format!("{per_second}/s, {} each", duration(median(searches))));
    table.compare(work, elapsed, "alone", alone, AtMost(3.0));
}

/// Makes one request after another, for as long as `next` names a route.
fn ask(service: &Service, guids: &[&str], number: usize, next: impl Fn() -> Option<Route>) -> Seen {
    let (mut seen, mut rng, mut connection) = (Seen::default(), Rng::with_seed(number as u64), service.connect());
    while let Some(route) = next() {
        let guid = guids[rng.usize(..guids.len())];
        let (path, expected) = match route {
            Route::Health => ("health".to_owned(), "{\"status\":\"ok\"".to_owned()),
            Route::LookUp => (format!("assets/{guid}"), format!("{{\"guid\":\"{guid}\"")),
            Route::Search => (format!("search?limit=50&q={}", QUERIES[rng.usize(..QUERIES.len())]), "[".to_owned()),
        };
        let start = Instant::now();
        match connection.get(&path) {
            Ok((true, body)) if body.starts_with(expected.as_bytes()) => {
                seen.times[route as usize].push(start.elapsed())
            }
            _ => (seen.errors, connection) = (seen.errors + 1, service.connect()),
        }
    }
    seen
}

/// A running `assetdb serve`.
pub struct Service {
    process: Child,
    address: String,
    token: String,
}

impl Service {
    pub fn start(mut command: std::process::Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().expect("the service starts");
        let mut line = String::new();
        BufReader::new(process.stdout.take().expect("stdout is piped")).read_line(&mut line).expect("it prints a line");
        let field = |name: &str| json(&line)[name].as_str().expect("the line has a url and a token").to_owned();
        Self { process, address: field("url").replace("http://", ""), token: field("token") }
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    fn connect(&self) -> Connection {
        let stream = TcpStream::connect(&self.address).expect("the service listens");
        stream.set_nodelay(true).expect("the socket takes options");
        let head = format!(" HTTP/1.1\r\nHost: {}\r\nAuthorization: Bearer {}\r\n\r\n", self.address, self.token);
        Connection { stream: BufReader::new(stream), head, body: Vec::new() }
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        // Either fails only if it has already ended.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The least that speaks HTTP/1.1, since a costlier client would flatter the ratio.
struct Connection {
    stream: BufReader<TcpStream>,
    head: String,
    body: Vec<u8>,
}

impl Connection {
    /// Whether the status was 200, and the body.
    fn get(&mut self, path: &str) -> io::Result<(bool, &[u8])> {
        self.stream.get_mut().write_all(format!("GET /api/v1/{path}{}", self.head).as_bytes())?;
        let (mut line, mut length) = (String::new(), 0);
        self.stream.read_line(&mut line)?;
        let is_ok = line.starts_with("HTTP/1.1 200");
        while line.len() > "\r\n".len() {
            line.clear();
            self.stream.read_line(&mut line)?;
            if let Some(value) = line.strip_prefix("content-length: ") {
                length = value.trim().parse().map_err(io::Error::other)?;
            }
        }
        self.body.resize(length, 0);
        self.stream.read_exact(&mut self.body)?;
        Ok((is_ok, &self.body))
    }
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).expect("assetdb prints JSON")
}
