//! Accepting connections, and closing idle ones, so that clients cannot use up the file
//! descriptors that the watcher needs.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use super::service::Service;
use crate::tree::os;

/// How long a connection may take to send the head of its next request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);
/// A connection is not closed to make room before it has had this long to send a request.
const MIN_LIFETIME: Duration = Duration::from_secs(1);
const MAX_CONNECTIONS: u32 = 1024;

/// Serves until the service stops, and returns when the last connection has closed.
pub(super) async fn serve(mut listener: TcpListener, routes: Router, service: Service) {
    let limit = connection_limit();
    let places = Arc::new(Semaphore::new(limit as usize));
    let is_full = watch::Sender::new(false);
    let accept = async {
        loop {
            is_full.send_replace(places.available_permits() == 0);
            let Ok(place) = Arc::clone(&places).acquire_owned().await else { return };
            is_full.send_replace(false);
            // This waits and tries again after an error.
            let (stream, _) = Listener::accept(&mut listener).await;
            tokio::spawn(serve_one(stream, routes.clone(), service.clone(), is_full.subscribe(), place));
        }
    };
    tokio::select! {
        () = accept => {}
        () = service.stopped() => {}
    }
    drop(listener);
    drop(places.acquire_many(limit).await);
}

/// A connection may hold a file open too, so this leaves half of the descriptors for all else.
fn connection_limit() -> u32 {
    os::open_file_limit().map_or(MAX_CONNECTIONS, |files| (files / 4).clamp(1, MAX_CONNECTIONS.into()) as u32)
}

async fn serve_one(
    stream: TcpStream,
    routes: Router,
    service: Service,
    mut is_full: watch::Receiver<bool>,
    _place: OwnedSemaphorePermit,
) {
    // Without this an event can wait for the previous one's acknowledgement. It is only a hint.
    let _ = stream.set_nodelay(true);
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes)));
    let must_make_room = async {
        tokio::time::sleep(MIN_LIFETIME).await;
        let _ = is_full.wait_for(|&is_full| is_full).await;
    };
    tokio::select! {
        _ = connection.as_mut() => return,
        () = must_make_room => {}
        () = service.stopped() => {}
    }
    // An idle connection closes at once, and any other when its answer is complete.
    connection.as_mut().graceful_shutdown();
    let _ = connection.await;
}
