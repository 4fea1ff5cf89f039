//! The thread that compares with git, so that no diagnostic waits for a forecast. It answers only
//! the latest question, once the typing has paused.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use rayon::ThreadPoolBuilder;

use super::inbox::{Change, Message};
use crate::lsp::state::comparison::{Answer, Comparison, Question};
use crate::workspace::STACK_SIZE;

const PAUSE: Duration = Duration::from_millis(150);

pub struct Forecaster {
    worker: Sender<Message>,
    /// The thread starts with the first question, which never comes outside git.
    questions: Option<Sender<(u64, Question)>>,
    latest: Arc<AtomicU64>,
    is_busy: bool,
}

impl Forecaster {
    pub fn new(worker: Sender<Message>) -> Self {
        Self { worker, questions: None, latest: Arc::default(), is_busy: false }
    }

    /// Supersedes the question before, also with `None`.
    pub fn ask(&mut self, question: Option<Question>) {
        let number = self.latest.fetch_add(1, Ordering::Relaxed) + 1;
        self.is_busy = question.is_some_and(|question| {
            let (worker, latest) = (&self.worker, &self.latest);
            let questions =
                self.questions.get_or_insert_with(|| spawn(worker.clone(), latest.clone()));
            questions.send((number, question)).is_ok()
        });
    }

    /// Whether the answer with this number is the one that is awaited.
    pub fn accept(&mut self, number: u64) -> bool {
        let is_latest = number == self.latest.load(Ordering::Relaxed);
        self.is_busy &= !is_latest;
        is_latest
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy
    }
}

fn spawn(worker: Sender<Message>, latest: Arc<AtomicU64>) -> Sender<(u64, Question)> {
    let (sender, questions) = mpsc::channel();
    // A pool of its own and of half the cores, so that the next keystroke never queues behind it.
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE);
    match builder.thread_name(|_| "forecast".into()).build() {
        Ok(pool) => pool.spawn(move || run(&questions, &worker, &latest)),
        Err(error) => tracing::error!("cannot compare with git: {error}"),
    }
    sender
}

fn run(questions: &Receiver<(u64, Question)>, worker: &Sender<Message>, latest: &AtomicU64) {
    let mut comparison = Comparison::default();
    while let Ok(mut last) = questions.recv() {
        while let Ok(newer) = questions.recv_timeout(PAUSE) {
            last = newer;
        }
        let ((number, question), started) = (last, Instant::now());
        let is_superseded = || latest.load(Ordering::Relaxed) != number;
        let attempt =
            catch_unwind(AssertUnwindSafe(|| comparison.answer(&question, &is_superseded)));
        let answer = attempt.unwrap_or_else(|_| {
            tracing::error!("the comparison with git failed, and starts afresh at the next edit");
            comparison = Comparison::default();
            Some(Answer::default())
        });
        tracing::debug!("forecast {number} took {:?}", started.elapsed());
        if let Some(answer) = answer {
            let _worker_may_have_stopped =
                worker.send(Message::Own(Change::Forecast(number, answer)));
        }
    }
}
