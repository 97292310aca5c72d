//! Assembles the instructions that the builder is about to reach, on every core that is free.
//!
//! A result is checked when it is used, so this may guess: that a line is not in a comment, and
//! that the symbols keep the values that they have now.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytestring::ByteString;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use gcnls_encode::Value;
use gcnls_expand::symbols::{Scope, Table, Variables};
use gcnls_isa::Target;
use gcnls_syntax::{Scanner, Span};

use super::clean::{Clean, may_be_clean, number_for};
use crate::workers::{Workers, spawn_guarded};

/// A millisecond or two of work.
const JOB_BYTES: usize = 24 << 10;
const USUAL_LINE_BYTES: usize = 32;
const JOBS_PER_THREAD: usize = 3;
/// Compilers repeat many lines. Each thread remembers so many, by a hash of their text.
const SEEN_LINES: usize = 1 << 12;
/// Copying the values of so many symbols takes as long as assembling one line.
const SYMBOLS_PER_LINE: usize = 16;

/// The hash of the last line in each place, and perhaps the line. Apart, the hashes stay in the processor's cache.
type Seen = (Vec<u64>, Vec<Option<CleanLine>>);

pub struct Ahead {
    text: ByteString,
    workers: Option<Arc<dyn Workers>>,
    /// In the order of the text.
    jobs: VecDeque<Arc<Job>>,
    /// Where the next job will start.
    planned: usize,
    /// What is left of the last job that was taken, and where that job ends.
    lines: std::iter::Peekable<std::vec::IntoIter<CleanLine>>,
    taken: usize,
    values: Option<Arc<Values>>,
    /// Lines that were left to the builder since `values` were copied.
    pub failures: usize,
    seen: Arc<Mutex<Vec<Seen>>>,
}

/// A copy of the variables.
struct Values {
    variables: Option<Variables>,
    by_name: HashMap<Box<str>, Value>,
}

struct Job {
    text: ByteString,
    range: Range<usize>,
    target: Target,
    values: Arc<Values>,
    seen: Arc<Mutex<Vec<Seen>>>,
    /// Locked by whichever thread is at work on it.
    lines: Mutex<Option<Vec<CleanLine>>>,
}

#[derive(Clone)]
pub struct CleanLine {
    /// Up to its comment.
    code: Span,
    target: Target,
    /// With these, its names are known to have their values.
    variables: Option<Variables>,
    pub clean: Clean,
}

impl CleanLine {
    /// Whether it is right for a line of the same text.
    pub fn holds(&self, code: &str, target: Target, scope: &Scope) -> bool {
        let is_kept =
            |&(name, old): &(Span, i64)| number_for(scope.value(name.of(code))) == Some(old);
        self.target == target
            && (self.variables.is_some() && self.variables == scope.table.variables()
                || self.clean.names.iter().all(is_kept))
    }
}

impl Ahead {
    pub fn new(text: ByteString, workers: Option<Arc<dyn Workers>>) -> Ahead {
        Ahead {
            text,
            workers,
            jobs: VecDeque::new(),
            planned: 0,
            lines: Vec::new().into_iter().peekable(),
            taken: 0,
            values: None,
            failures: 0,
            seen: Arc::default(),
        }
    }

    /// The line that starts `at`, which is further on at each call.
    pub fn line(&mut self, at: usize, target: Target, symbols: &Table) -> Option<CleanLine> {
        if at >= self.taken {
            self.plan(at, target, symbols);
            self.take_job()?;
        }
        let start = |line: &CleanLine| line.code.start as usize;
        while self.lines.next_if(|it| start(it) < at).is_some() {}
        self.lines.next_if(|it| start(it) == at)
    }

    fn plan(&mut self, at: usize, target: Target, symbols: &Table) {
        self.jobs.retain(|job| job.range.end > at);
        self.planned = self.planned.max(at);
        let is_outdated = self.failures > symbols.count() / SYMBOLS_PER_LINE;
        let is_same = |it: &Values| it.variables.is_some() && it.variables == symbols.variables();
        self.values.take_if(|it| is_outdated && !is_same(it));
        let values = self.values.get_or_insert_with(|| {
            self.failures = 0;
            Arc::new(Values {
                variables: symbols.variables(),
                by_name: (symbols.values().map(|(name, value)| (name.into(), value))).collect(),
            })
        });
        let workers = self.workers.as_deref().filter(|it| it.count() > 1);
        let wanted = 1 + JOBS_PER_THREAD * workers.map_or(0, |it| it.count() - 1);
        while self.jobs.len() < wanted && self.planned < self.text.len() {
            let rest = self.text.as_bytes().get(self.planned + JOB_BYTES..);
            let line_end = rest.and_then(|it| memchr::memchr2(b'\n', b'\r', it));
            let end = line_end.map_or(self.text.len(), |it| self.planned + JOB_BYTES + it + 1);
            let job = Arc::new(Job {
                text: self.text.clone(),
                range: std::mem::replace(&mut self.planned, end)..end,
                target,
                values: values.clone(),
                seen: self.seen.clone(),
                lines: Mutex::new(None),
            });
            if let Some(workers) = workers {
                let job = Arc::downgrade(&job);
                spawn_guarded(workers, move || {
                    _ = job.upgrade().map(|it| it.run_if_free())
                });
            }
            self.jobs.push_back(job);
        }
    }

    fn take_job(&mut self) -> Option<()> {
        let job = self.jobs.pop_front()?;
        self.taken = job.range.end;
        job.run_if_free();
        // Rather than wait for another thread, this one does later work.
        while job.lines.try_lock().is_err() && self.jobs.iter().any(|it| it.run_if_free()) {}
        let mut lines = job.lines.lock().ok()?;
        self.lines = std::mem::take(lines.as_mut()?).into_iter().peekable();
        Some(())
    }
}

impl Job {
    /// False if another thread is at it, or it is done.
    fn run_if_free(&self) -> bool {
        let Some(mut lines) = self.lines.try_lock().ok().filter(|it| it.is_none()) else {
            return false;
        };
        let seen = self.seen.lock().ok().and_then(|mut all| all.pop());
        let mut seen = seen.unwrap_or_else(|| (vec![0; SEEN_LINES], vec![None; SEEN_LINES]));
        *lines = Some(self.assemble(&mut seen));
        if let Ok(mut all) = self.seen.lock() {
            all.push(seen);
        }
        true
    }

    fn assemble(&self, (hashes, seen): &mut Seen) -> Vec<CleanLine> {
        let mut scanner = Scanner::new(self.text.get(self.range.clone()).unwrap_or_default());
        let mut lines = Vec::with_capacity(JOB_BYTES / USUAL_LINE_BYTES);
        let variables = self.values.variables;
        let look_up = |name: &str| *self.values.by_name.get(name).unwrap_or(&Value::Relocatable);
        while let Some(at) = scanner.position() {
            let Some(plain) = scanner.peek() else {
                scanner.scan();
                continue;
            };
            if !may_be_clean(plain.code) {
                scanner.skip(&plain);
                continue;
            }
            let start = (self.range.start + at) as u32;
            let code = Span::new(start, start + plain.code.len() as u32);
            let hash = FixedState::default().hash_one(plain.code);
            let place = hash as usize % SEEN_LINES;
            let is_repeated = std::mem::replace(&mut hashes[place], hash) == hash;
            let is_same = |it: &&CleanLine| {
                (it.code.of(&self.text) == plain.code && it.target == self.target)
                    && (it.variables == variables || it.clean.names.is_empty())
            };
            let clean = match is_repeated
                .then(|| seen[place].as_ref().filter(is_same))
                .flatten()
            {
                Some(same) => {
                    scanner.skip(&plain);
                    Some(same.clean.clone())
                }
                None => Clean::read(&mut scanner, &plain, self.target, look_up),
            };
            if let Some(clean) = clean {
                let line = CleanLine {
                    code,
                    target: self.target,
                    variables,
                    clean,
                };
                // Generators, which use names, seldom repeat a line.
                if is_repeated || line.clean.names.is_empty() {
                    seen[place] = Some(line.clone());
                }
                lines.push(line);
            }
        }
        lines
    }
}
