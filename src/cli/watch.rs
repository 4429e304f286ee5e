//! `watch`.

use std::time::Duration;

use crossbeam_channel::select_biased;

use super::interrupt::Interrupt;
use super::sync::ImportOptions;
use super::{Context, Exit};
use crate::model::{Event, EventKind, Result};
use crate::wire;
use crate::{AssetDb, WatchOptions};

#[derive(clap::Args)]
pub(super) struct Watch {
    /// Look for changes at intervals, for network drives that report none
    #[arg(long)]
    poll: bool,
    /// The time between looks; implies --poll [default: 1000]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..=86_400_000))]
    poll_interval: Option<u64>,
    /// Keep the catalog current, but cook nothing
    #[arg(long)]
    no_import: bool,
    /// Write no sidecars, and leave that to an explicit `sync`
    #[arg(long)]
    no_sidecars: bool,
    #[command(flatten)]
    import: ImportOptions,
}

impl Watch {
    /// The options of a watcher that Ctrl-C stops.
    pub fn options(&self, context: &Context) -> WatchOptions {
        Interrupt::catch().expect_signal();
        let sync = self.import.apply(context.sync_options().import(!self.no_import));
        let options = WatchOptions::new().sync(sync).sidecars(!self.no_sidecars);
        match self.poll_interval.or(self.poll.then_some(1000)) {
            Some(milliseconds) => options.poll(Duration::from_millis(milliseconds)),
            None => options,
        }
    }

    pub fn run(self, context: &Context) -> Result<Exit> {
        let options = self.options(context);
        let db = context.open()?;
        let watcher = db.watch_with(options)?;
        while !context.out.is_closed() {
            select_biased! {
                recv(Interrupt::catch().signal()) -> _ => break,
                recv(watcher.notices()) -> notice => match notice {
                    Ok(notice) => context.out.warn(notice),
                    Err(_) => return Ok(exit_after_stop()),
                },
                recv(watcher.events()) -> event => match event {
                    Ok(event) => print(context, &db, event),
                    Err(_) => {
                        watcher.notices().try_iter().for_each(|notice| context.out.warn(notice));
                        return Ok(exit_after_stop());
                    }
                },
            }
        }
        Ok(Exit::Done)
    }
}

/// The exit code for a watcher that has ended by itself, which it also does on a signal.
pub(super) fn exit_after_stop() -> Exit {
    if Interrupt::token().is_cancelled() { Exit::Done } else { Exit::CannotRun }
}

fn print(context: &Context, db: &AssetDb, event: Event) {
    let out = &context.out;
    if out.is_json() {
        out.json_line(&wire::Event::new(db, event));
        return out.flush();
    }
    let caption = format!("{:<9}", event.kind);
    match (&event.old_path, &event.path) {
        (Some(old), Some(path)) => out.captioned(caption, format!("{old} -> {path}")),
        (None, Some(path)) => out.captioned(caption, path),
        (_, None) => out.line(event.kind),
    }
    out.flush();
    // The catalog may have moved on since the event, which leaves nothing to explain.
    let problems = match (event.kind, event.guid) {
        (EventKind::Ready, _) => db.problems(),
        (EventKind::Failed, Some(guid)) => db.info(guid).map(|info| info.problems),
        _ => return,
    };
    out.complain(&problems.unwrap_or_default());
}
