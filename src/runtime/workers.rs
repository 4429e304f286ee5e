//! The threads behind background loads. They start on first use, and end with their owner.

use std::sync::OnceLock;

use crossbeam_channel::{Sender, unbounded};

type Job = Box<dyn FnOnce() + Send>;

pub(super) struct Workers {
    count: usize,
    queue: OnceLock<Sender<Job>>,
}

impl Workers {
    pub fn new(count: usize) -> Self {
        Self { count, queue: OnceLock::new() }
    }

    /// Queues `job`. Where no thread can be started, it runs at once.
    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        if let Err(unsent) = self.queue.get_or_init(|| self.start()).send(Box::new(job)) {
            unsent.into_inner()();
        }
    }

    fn start(&self) -> Sender<Job> {
        let (queue, jobs) = unbounded::<Job>();
        for _ in 0..self.count {
            let jobs = jobs.clone();
            let thread = std::thread::Builder::new().name("assetdb-load".to_owned());
            let _ = thread.spawn(move || jobs.into_iter().for_each(|job| job()));
        }
        queue
    }
}
