//! A status line on a terminal, which a short run never shows.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);
const WIDTH: usize = 48;

/// Dropping it clears the line.
pub(super) struct Progress {
    shown: Option<Shown>,
}

struct Shown {
    activity: Arc<Mutex<String>>,
    stop: mpsc::Sender<()>,
    painter: JoinHandle<()>,
}

impl Progress {
    pub fn start() -> Self {
        let shown = std::io::stderr().is_terminal().then(|| {
            let activity = Arc::new(Mutex::new("Looking for modules".to_owned()));
            let (stop, stopped) = mpsc::channel();
            let watched = Arc::clone(&activity);
            Shown { activity, stop, painter: std::thread::spawn(move || paint(&watched, &stopped)) }
        });
        Self { shown }
    }

    pub fn reading(&self, done: usize, total: usize) {
        self.show(format_args!("Reading {done} of {total} files"));
    }

    pub fn analysing(&self) {
        self.show("Analysing");
    }

    pub fn show(&self, next: impl Display) {
        if let Some(Ok(mut activity)) = self.shown.as_ref().map(|shown| shown.activity.lock()) {
            *activity = next.to_string();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(Shown { stop, painter, .. }) = self.shown.take() {
            drop(stop);
            let _ = painter.join();
        }
    }
}

fn paint(activity: &Mutex<String>, stopped: &mpsc::Receiver<()>) {
    let started = Instant::now();
    let runs_after = |pause| stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
    let show =
        |text: &str| drop(std::io::stderr().write_all(format!("\r{text:WIDTH$}\r").as_bytes()));
    if !runs_after(DELAY) {
        return;
    }
    while let Ok(activity) = activity.lock().map(|activity| activity.clone()) {
        show(&format!("{activity} ({:.1} s)", started.elapsed().as_secs_f32()));
        if !runs_after(INTERVAL) {
            break;
        }
    }
    show("");
}
