//! The service: a watcher, the HTTP API, and the asset browser.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let game = folder.path();
//! # std::fs::create_dir(game.join("Assets"))?;
//! use assetdb::http::{Server, ServerOptions};
//!
//! let db = assetdb::AssetDb::open(game)?;
//! let server = Server::start(&db, ServerOptions::new().port(0))?; // any free port, on loopback
//! println!("open {}", server.link());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It brings its own threads, and Tokio appears nowhere in the API, so the caller needs no
//! runtime. Routes turn requests into calls on [`AssetDb`], and decide nothing about assets.

mod access;
mod connections;
mod embedded;
mod error;
mod guard;
pub(crate) mod in_process;
mod openapi;
mod options;
mod paging;
mod routes;
mod service;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use axum::Router;
use crossbeam_channel::{Receiver, Sender, select};
pub use options::ServerOptions;

use self::access::{AccessFile, Claim};
use self::guard::Guard;
use self::service::Service;
use crate::model::{Error, EventKind, Result};
use crate::{AssetDb, Notice, Watcher};

/// How long requests that are under way get to finish when the server stops.
const GRACE: Duration = Duration::from_secs(3);
/// Each may hold one of the catalog's readers.
const MAX_ASYNC_THREADS: usize = 8;

/// A running service. Dropping it ends event streams, lets other requests finish, and stops the watcher.
#[derive(Debug)]
pub struct Server {
    url: String,
    token: String,
    notices: Receiver<Notice>,
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// Listens, starts watching, and returns at once. Until the first diff pass ends, requests are
    /// answered from the stored catalog.
    ///
    /// While it runs, `service.json` in the library folder holds its address and token.
    ///
    /// # Errors
    /// [`Error::Refused`] if the project has a service already; the message says where.
    /// Also if the address is taken, the library folder cannot be written, or the watcher cannot start.
    pub fn start(db: &AssetDb, options: ServerOptions) -> Result<Self> {
        let token = options.checked_token()?.unwrap_or_else(access::new_token);
        let claim = Claim::take(db.library())?;
        let listener = options.listen()?;
        let unusable = || Error::io("serve on", options.host.to_string());
        let address = listener.local_addr().map_err(unusable())?;
        let url = format!("http://{}", reachable(address));

        // Busy clients must leave cores to the cooks.
        let workers = thread::available_parallelism().map_or(1, usize::from).div_ceil(2).min(MAX_ASYNC_THREADS);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(workers)
            .enable_all()
            .thread_name("assetdb-http")
            .build();
        let runtime = runtime.map_err(unusable())?;
        let listener = {
            let _inside = runtime.enter();
            listener
                .set_nonblocking(true)
                .and_then(|()| tokio::net::TcpListener::from_std(listener))
                .map_err(unusable())?
        };
        let service = Service::new(db.clone(), options.watch.sync.clone());
        let mut access = AccessFile::create(claim, &url, &token)?;
        let watcher = db.watch_with(options.watch)?;
        let guard = Guard::new(&token, address.ip(), options.allowed_hosts);
        let serving = runtime.spawn(serve(listener, service.clone(), guard));

        let notices = watcher.notices().clone();
        let (stop, stopped) = crossbeam_channel::bounded(1);
        let thread = thread::spawn(move || {
            relay(&watcher, &service, &mut access, &stopped);
            service.stop();
            drop(access);
            // A client that never reads its answer must not keep the process alive.
            let _ = runtime.block_on(async { tokio::time::timeout(GRACE, serving).await });
            drop(watcher);
            runtime.shutdown_timeout(GRACE);
        });
        Ok(Self { url, token, notices, stop, thread: Some(thread) })
    }

    /// Where it listens, such as `http://127.0.0.1:7420`. The API lies under `/api/v1`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What requests must send as `Authorization: Bearer`.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// The link that opens the asset browser. It carries the token in its fragment, which browsers
    /// never send.
    pub fn link(&self) -> String {
        format!("{}/#token={}", self.url, self.token)
    }

    /// What the watcher has to tell the user. It disconnects if the watcher ends.
    pub fn notices(&self) -> &Receiver<Notice> {
        &self.notices
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Either fails only if the thread has already ended.
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// An address that a client on this machine can connect to.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}

async fn serve(listener: tokio::net::TcpListener, service: Service, guard: Guard) {
    let routes = routes::router().with_state(service.clone()).merge(embedded::router());
    // Around the router rather than in it, so that unknown paths are guarded too.
    let guarded = Router::new()
        .fallback_service(routes)
        .layer(axum::middleware::from_fn_with_state(Arc::new(guard), guard::check));
    connections::serve(listener, guarded, service).await;
}

/// Wakes the event streams whenever the watcher has news, until told to stop.
fn relay(watcher: &Watcher, service: &Service, access: &mut AccessFile, stop: &Receiver<()>) {
    loop {
        select! {
            recv(stop) -> _ => return,
            recv(watcher.events()) -> event => {
                let Ok(event) = event else { return };
                if matches!(event.kind, EventKind::Ready | EventKind::Reset) {
                    access.restore();
                }
                service.announce();
            }
        }
    }
}
