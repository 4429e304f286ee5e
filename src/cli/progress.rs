//! The progress bar of long work. Short work never shows it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::human::{grouped, harmless, roughly};
use super::interrupt::Interrupt;
use crate::Progress;

const QUIET_START: Duration = Duration::from_millis(300);
const TEMPLATE: &str = "{spinner:.cyan} {bar:24.cyan/dim} {prefix}  {wide_msg:.dim}";

#[derive(Clone, Default)]
pub(super) struct Bar(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// When the work under way began.
    began: Option<Instant>,
    drawn: Option<ProgressBar>,
}

impl Bar {
    pub fn show(&self, progress: &Progress) {
        if progress.done >= progress.total {
            return self.end();
        }
        let mut state = self.0.lock();
        let elapsed = state.began.get_or_insert_with(Instant::now).elapsed();
        if elapsed >= QUIET_START {
            draw(state.drawn.get_or_insert_with(blank), elapsed, progress);
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn aside(&self, print: impl FnOnce()) {
        let mut state = self.0.lock();
        state.erase();
        print();
    }

    /// Takes the bar off the screen, until there is new work.
    pub fn end(&self) {
        let mut state = self.0.lock();
        state.began = None;
        state.erase();
    }
}

impl State {
    fn erase(&mut self) {
        if let Some(bar) = self.drawn.take() {
            bar.finish_and_clear();
        }
    }
}

fn blank() -> ProgressBar {
    let style = ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(1).with_style(style.progress_chars("━╸─"))
}

fn draw(bar: &ProgressBar, elapsed: Duration, progress: &Progress) {
    // Time left follows the work, not the count: one texture can outweigh a thousand others.
    let to_do = progress.work_total.saturating_sub(progress.work_done) as f64 / progress.work_done as f64;
    let left =
        Duration::try_from_secs_f64(elapsed.as_secs_f64() * to_do).map(|left| format!(", {} left", roughly(left)));
    bar.update(|state| {
        state.set_len(progress.work_total);
        state.set_pos(progress.work_done);
    });
    bar.set_prefix(format!("{} of {}{}", grouped(progress.done), grouped(progress.total), left.unwrap_or_default()));
    bar.set_message(match &progress.current {
        _ if Interrupt::catch().cancel().is_cancelled() => "stopping; Ctrl-C again to quit".to_owned(),
        Some(path) => harmless(path.as_str()).into_owned(),
        None => String::new(),
    });
}
