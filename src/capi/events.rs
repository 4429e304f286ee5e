//! Watching, with events that the caller polls for.

use std::mem::MaybeUninit;
use std::time::Duration;

use crossbeam_channel::select_biased;

use super::project::{Project, SYNC_NO_IMPORT};
use super::status::{Out, Status, close, deliver, guard, produce};
use super::values::{Array, Text, known_flags, required};
use crate::{AssetDb, Error, Notice, WatchOptions};

const WATCH_NO_SIDECARS: u32 = 4;

struct Watcher {
    live: crate::Watcher,
    db: AssetDb,
}

#[repr(C)]
struct Event {
    kind: Text,
    guid: Option<Text>,
    path: Option<Text>,
    old_path: Option<Text>,
    message: Option<Text>,
    dependents: Array<Text>,
    seq: u64,
    variant: Option<Text>,
}

impl Event {
    fn change(db: &AssetDb, event: crate::Event) -> Self {
        Self {
            kind: Text::new(event.kind),
            guid: event.guid.map(|guid| Text::new(db.spell(guid))),
            path: event.path.map(Text::new),
            old_path: event.old_path.map(Text::new),
            message: event.message.map(Text::new),
            dependents: Array::of_text(event.dependents.into_iter().map(|guid| db.spell(guid))),
            seq: event.seq,
            variant: event.variant.map(Text::new),
        }
    }

    fn notice(Notice { message }: Notice) -> Self {
        Self {
            kind: Text::new("notice"),
            guid: None,
            path: None,
            old_path: None,
            message: Some(Text::new(message)),
            dependents: Array::from_iter([]),
            seq: 0,
            variant: None,
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_watch(project: Option<&Project>, flags: u32, poll_ms: u32, out: Out<Box<Watcher>>) -> Status {
    produce(out, || {
        let project = required(project, "project")?;
        let flags = known_flags(flags, SYNC_NO_IMPORT | WATCH_NO_SIDECARS)?;
        let sync = project.sync_options().import(flags & SYNC_NO_IMPORT == 0);
        let options = WatchOptions::new().sync(sync).sidecars(flags & WATCH_NO_SIDECARS == 0);
        let options = match poll_ms {
            0 => options,
            _ => options.poll(Duration::from_millis(poll_ms.into())),
        };
        let db = project.db.clone();
        Ok(Watcher { live: db.watch_with(options)?, db })
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_wait_until_ready(
    watcher: Option<&Watcher>,
    timeout_ms: u32,
    is_ready: Option<&mut MaybeUninit<u32>>,
) -> Status {
    guard(|| {
        let is_ready = required(is_ready, "is_ready")?.write(0);
        let timeout = Duration::from_millis(timeout_ms.into());
        *is_ready = required(watcher, "watcher")?.live.wait_until_ready(timeout)?.into();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_next_event(watcher: Option<&Watcher>, timeout_ms: u32, out: Out<Box<Event>>) -> Status {
    deliver(out, || {
        let Watcher { live, db } = required(watcher, "watcher")?;
        let event = select_biased! {
            recv(live.notices()) -> notice => notice.map(Event::notice),
            recv(live.events()) -> event => event.map(|event| Event::change(db, event)),
            default(Duration::from_millis(timeout_ms.into())) => return Ok(None),
        };
        Ok(Some(Box::new(event.map_err(|_| Error::Cancelled)?)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_event_free(event: Option<Box<Event>>) {
    drop(event);
}

#[unsafe(no_mangle)]
extern "C" fn assetdb_watcher_close(watcher: Option<Box<Watcher>>) {
    close(watcher);
}
