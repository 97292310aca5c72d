//! Work that other cores do on the later part of a large text, while the pass reads the earlier.
//!
//! It only fills the cache, whose entries are checked when they are used. So it may guess: that a
//! line is not in a comment, and that the symbols keep the values that they have now.

use std::sync::Arc;
use std::thread::{Builder, JoinHandle};

use gcnls_isa::Target;
use gcnls_syntax::{Scanner, Statement, parse_line};

use super::cache::{Cache, Encoded};
use super::metadata::CheckedBlock;
use super::pass::Pass;
use super::symbols::Table;
use crate::{Value, assemble_instruction};

/// For less, starting a thread and merging its results would take as long.
const MIN_BYTES: usize = 32 << 10;
/// So many lines that the cache lacked show that it is not from an earlier version of the text.
const MISSES_AT_START: usize = 500;
const STACK_BYTES: usize = 8 << 20;
const METADATA: &str = ".amdgpu_metadata";

#[derive(Default)]
pub struct Ahead {
    pub misses: usize,
    has_started: bool,
    /// With the offset from which it reads.
    lines: Option<(usize, JoinHandle<Cache>)>,
    metadata: Option<JoinHandle<Option<CheckedBlock>>>,
    /// Where the metadata starts, or else the end of the text.
    end_of_code: usize,
}

fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<JoinHandle<T>> {
    Builder::new().stack_size(STACK_BYTES).spawn(work).ok()
}

fn start_of_line(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |it| it + 1)
}

impl Pass<'_> {
    /// Call it before the main text is read.
    pub fn start_on_metadata(&mut self, text: Arc<str>) {
        if !self.cache.uses_other_cores || text.len() < MIN_BYTES {
            return;
        }
        let found = memchr::memmem::find(text.as_bytes(), METADATA.as_bytes());
        let start = found.map_or(text.len(), |at| start_of_line(&text, at));
        let is_last = start > text.len() / 4;
        self.ahead.end_of_code = if is_last { start } else { text.len() };
        let is_known =
            (self.cache.metadata.as_ref()).is_some_and(|it| text[start..].starts_with(&*it.text));
        if is_last && !is_known && text.len() - start > MIN_BYTES {
            self.ahead.metadata = spawn(move || {
                let (line, mut rescanned) = (parse_line(&text[start..]), 0);
                let Some(Statement::Directive(directive)) = &line.statement else {
                    return None;
                };
                let block = CheckedBlock::of(&line, directive, false, &mut rescanned).ok()?;
                (rescanned == 0 && directive.name.text == METADATA).then_some(block)
            });
        }
    }

    pub fn collect_metadata(&mut self) {
        if let Some(worker) = self.ahead.metadata.take() {
            self.cache.metadata = worker.join().ok().flatten();
        }
    }

    /// Call it at each line of the main text.
    #[inline]
    pub fn keep_ahead(&mut self, text: &Arc<str>, at: usize) {
        if let Some((_, worker)) = self.ahead.lines.take_if(|(from, _)| at >= *from) {
            self.cache.adopt(worker.join().unwrap_or_default());
        } else if self.ahead.misses >= MISSES_AT_START && !self.ahead.has_started {
            self.start_on_lines(text.clone(), at);
        }
    }

    fn start_on_lines(&mut self, text: Arc<str>, at: usize) {
        self.ahead.has_started = true;
        let end = self.ahead.end_of_code;
        let Some(target) = self.target.filter(|_| end > at + 2 * MIN_BYTES) else {
            return;
        };
        let scope = self.scope();
        let constants = self
            .symbols
            .names()
            .filter_map(|name| match scope.value(name) {
                Value::Absolute(value) => Some((name.to_owned(), value)),
                _ => None,
            });
        let constants: Vec<_> = constants.collect();
        let from = start_of_line(&text, at.midpoint(end));
        let mut cache = Cache::default();
        cache.cancelled = self.cache.cancelled.clone();
        let worker = spawn(move || {
            assemble_lines(&text[from..end], target, &constants, &mut cache);
            cache
        });
        self.ahead.lines = worker.map(|it| (from, it));
    }
}

fn assemble_lines(text: &str, target: Target, constants: &[(String, i64)], cache: &mut Cache) {
    let symbols = Table::new(Some(target.processor), constants);
    let (scope, mut scanner) = (symbols.scope(symbols.now, None), Scanner::new(text));
    while scanner.position().is_some() && !cache.is_cancelled() {
        let Some(plain) = scanner.peek() else {
            scanner.scan();
            continue;
        };
        let may_be_instruction = plain
            .code
            .trim_start()
            .starts_with(|it: char| it.is_ascii_alphabetic());
        if !may_be_instruction || cache.has_text(plain.code, target) {
            scanner.skip(&plain);
            continue;
        }
        let Some((line, tokens)) = scanner.scan().map(|it| (it.parse(), it.token_count())) else {
            return;
        };
        if let (Some(Statement::Instruction(instruction)), None) = (&line.statement, &line.error) {
            let outcome = assemble_instruction(line.text, instruction, target, &scope);
            if let Some(assembled) = outcome.assembled.filter(|_| outcome.findings.is_empty()) {
                let encoded = Encoded::of(instruction, assembled);
                cache.keep((plain.code.len(), tokens), &line, target, &scope, &encoded);
            }
        }
    }
}
