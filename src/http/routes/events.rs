//! The event stream. Each client reads the catalog's numbered events at its own pace, so a slow one
//! holds nothing back, and one that reconnects misses nothing.

use std::convert::Infallible;
use std::time::Duration;

use axum::extract::{Query, State};
use axum::http::{HeaderMap, HeaderName};
use axum::response::IntoResponse;
use axum::response::sse::{Event as Message, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use utoipa::{IntoParams, ToSchema};

use crate::AssetDb;
use crate::http::error::Answer;
use crate::http::guard::text;
use crate::http::service::{Lane, Service};
use crate::model::{Error, Result};
use crate::wire::Event;

const BATCH: usize = 512;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Follow {
    /// Start after this sequence number; the default is the latest. A `Last-Event-ID` header outranks it.
    since: Option<u64>,
    /// Also send messages named `progress` and `problems`, which have no number.
    #[serde(default)]
    progress: bool,
}

/// How far the imports under way have come. `total` is 0 when there are none.
#[derive(Clone, Default, PartialEq, Serialize, ToSchema)]
pub(super) struct Progress {
    done: u64,
    total: u64,
    /// Of the work, from 0 to 1. A large asset counts for more than a small one.
    fraction: f64,
    /// The path of an asset being cooked.
    current: Option<String>,
}

impl From<crate::Progress> for Progress {
    fn from(progress: crate::Progress) -> Self {
        Self {
            done: progress.done,
            total: progress.total,
            fraction: progress.work_done as f64 / progress.work_total.max(1) as f64,
            current: progress.current.map(|path| path.to_string()),
        }
    }
}

/// Follow changes
#[utoipa::path(get, path = "/events", params(Follow), responses((
    status = OK,
    description = "Server-sent events. Each message's `id` is its sequence number, and its `data` an Event",
    content_type = "text/event-stream",
    body = Event,
)))]
pub(super) async fn events(
    State(service): State<Service>,
    Query(follow): Query<Follow>,
    headers: HeaderMap,
) -> Answer<impl IntoResponse> {
    let resumed = text(&headers, HeaderName::from_static("last-event-id")).map(|id| {
        id.trim()
            .parse()
            .map_err(|_| Error::invalid(format!("Last-Event-ID is `{id}`; it must be the `seq` of an event")))
    });
    let news = service.news();
    let seq = match resumed.transpose()?.or(follow.since) {
        Some(seq) => seq,
        None => service.run_now(Lane::Query, AssetDb::last_seq).await?,
    };
    let listener = Listener {
        service: service.clone(),
        news,
        seq,
        wants_progress: follow.progress,
        progress: None,
        problems_mark: None,
    };
    let batches =
        stream::unfold(listener, |mut listener| async { Some((stream::iter(listener.next().await?), listener)) });
    // Some clients and proxies pass nothing on before the first bytes of the body.
    let greeting = stream::iter([Message::default().comment(format!("after {seq}"))]);
    let messages = greeting.chain(batches.flatten()).take_until(async move { service.stopped().await });
    Ok(Sse::new(messages.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()))
}

struct Listener {
    service: Service,
    news: watch::Receiver<()>,
    seq: u64,
    wants_progress: bool,
    /// As last sent.
    progress: Option<Progress>,
    problems_mark: Option<u64>,
}

impl Listener {
    /// Waits until there is something to send. `None` ends the stream, which the client can resume.
    async fn next(&mut self) -> Option<Vec<Message>> {
        loop {
            self.news.mark_unchanged();
            let seq = self.seq;
            let (events, progress) = self.service.run_now(Lane::Query, move |db| since(db, seq)).await.ok()?;
            self.seq = events.last().map_or(seq, |event| event.seq);
            let numbered = events.iter().map(|event| Message::default().id(event.seq.to_string()).json_data(event));
            let mut messages: Vec<_> = numbered.collect::<Result<_, _>>().ok()?;
            if self.wants_progress && events.len() < BATCH {
                let mark = self.service.run_now(Lane::Query, AssetDb::problems_mark).await.ok()?;
                if self.problems_mark.replace(mark) != Some(mark) {
                    messages.push(Message::default().event("problems").data("{}"));
                }
            }
            if self.wants_progress && self.progress.as_ref() != Some(&progress) {
                messages.push(Message::default().event("progress").json_data(self.progress.insert(progress)).ok()?);
            }
            if !messages.is_empty() {
                return Some(messages);
            }
            tokio::select! {
                changed = self.news.changed() => changed.ok()?,
                () = tokio::time::sleep(PROGRESS_INTERVAL), if self.wants_progress => {}
            }
        }
    }
}

fn since(db: &AssetDb, seq: u64) -> Result<(Vec<Event>, Progress)> {
    let events = db.events_since(seq, BATCH)?.into_iter().map(|event| Event::new(db, event)).collect();
    Ok((events, db.progress().map(Progress::from).unwrap_or_default()))
}
