//! A progress bar on standard error, if that is a terminal and the work lasts.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// The bar is cleared when this is dropped.
pub struct Progress {
    bar: ProgressBar,
    /// The thread that shows the bar, which ends when the sender is dropped.
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start(is_wanted: bool) -> Progress {
        let bar = ProgressBar::hidden().with_style(style("{spinner} Looking for files"));
        let is_shown = is_wanted && io::stderr().is_terminal();
        let painter = is_shown.then(|| start_painter(bar.clone())).flatten();
        Progress { bar, painter }
    }

    pub fn begin(&self, stage: &'static str, files: usize) {
        self.bar.set_message(stage);
        self.bar.set_position(0);
        self.bar.set_length(files as u64);
        (self.bar).set_style(style("{spinner} {msg} [{wide_bar}] {pos}/{len} files"));
    }

    pub fn advance(&self) {
        self.bar.inc(1);
    }

    /// `print` must flush what it prints.
    pub fn hide_for(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            let _ = painter.join();
        }
        self.bar.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    let style = ProgressStyle::with_template(template);
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    style.progress_chars("=> ").tick_chars("-\\|/ ")
}

fn start_painter(bar: ProgressBar) -> Option<(Sender<()>, JoinHandle<()>)> {
    let (stop, stopped) = channel();
    let lasts = move |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    let paint = move || {
        if lasts(DELAY) {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        while lasts(TICK) {
            bar.tick();
        }
    };
    Some((stop, thread::Builder::new().spawn(paint).ok()?))
}
