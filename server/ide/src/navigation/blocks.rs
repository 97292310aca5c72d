//! Macros, repetitions and arms as they are written, and the parameters within them.

use std::collections::HashMap;
use std::ops::Range;

use gcnls_object::SourceFile;
use gcnls_syntax::Scanned;
use gcnls_syntax::macros::{Filler, find_holes, parse_parameters};

use super::index::{Names, Role, Space};

/// Deeper blocks are not told apart, so that nested bodies are not searched without end.
const MAX_DEPTH: usize = 64;

#[derive(Debug)]
pub struct Block {
    /// The block, from the start of its first line to the start of the line that ends it.
    pub range: Range<usize>,
    pub is_macro: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Macro,
    Repetition,
    Arm,
    Descriptor,
}

struct Open<'a> {
    kind: Kind,
    start: usize,
    body: usize,
    parameters: Vec<&'a str>,
}

#[derive(Default)]
pub struct Blocks<'a> {
    pub ended: Vec<Block>,
    pub parameters: Names<'a>,
    /// Where the definitions of each macro start, in order.
    pub macros: HashMap<&'a str, Vec<usize>>,
    open: Vec<Open<'a>>,
}

impl<'a> Blocks<'a> {
    pub fn end_file(&mut self) {
        self.open.clear();
    }

    pub fn follow(&mut self, file: &'a SourceFile, line: &Scanned<'_, 'a>) {
        let Some(head) = line.head().filter(|it| it.text.starts_with('.')) else {
            return;
        };
        let (head, start) = (head.text.to_ascii_lowercase(), file.start + line.start);
        let mut parameters = Vec::new();
        let kind = match (&*head, line.subject()) {
            (".endm" | ".endmacro", _) => return self.close(Kind::Macro, file, start),
            (".endr", _) => return self.close(Kind::Repetition, file, start),
            (".endif", _) => return self.close(Kind::Arm, file, start),
            (".end_amdhsa_kernel" | ".end_amd_kernel_code_t", _) => {
                return self.close(Kind::Descriptor, file, start);
            }
            (".else" | ".elseif", _) => {
                self.close(Kind::Arm, file, start);
                Kind::Arm
            }
            (".macro", name) => {
                if let Some(name) = name {
                    self.macros.entry(name.text).or_default().push(start);
                    let all = parse_parameters(line.text, name.span.end).unwrap_or_default();
                    parameters.extend(all.iter().map(|it| it.span));
                }
                Kind::Macro
            }
            (".irp" | ".irpc", name) => {
                parameters.extend(name.map(|it| it.span));
                Kind::Repetition
            }
            (".rept" | ".rep", _) => Kind::Repetition,
            (".amdhsa_kernel", _) => Kind::Descriptor,
            _ if head.starts_with(".if") && gcnls_object::is_control(&head) => Kind::Arm,
            // The lexer takes a metadata block for one line.
            _ => {
                let last_line = line.text.rfind(['\n', '\r']);
                if let Some(at) = last_line.filter(|_| head.starts_with(".amd")) {
                    let (range, is_macro) = (start..start + at + 1, false);
                    self.ended.push(Block { range, is_macro });
                }
                return;
            }
        };
        for span in &parameters {
            let (space, at) = (Space::Parameter(start as u32), start + span.start as usize);
            self.parameters
                .add(span.of(line.text), space, at, Role::Definition);
        }
        self.open.push(Open {
            kind,
            start,
            body: start + line.text.len(),
            parameters: parameters.iter().map(|it| it.of(line.text)).collect(),
        });
    }

    /// A body ends whatever it leaves open, as a macro may begin a condition or a descriptor that
    /// another one ends.
    fn close(&mut self, kind: Kind, file: &'a SourceFile, end: usize) {
        let mut near = self.open.iter().enumerate().rev().take(MAX_DEPTH);
        let found = near.find(|(_, it)| it.kind == kind || it.kind == Kind::Macro);
        let Some((depth, _)) = found.filter(|(_, it)| it.kind == kind) else {
            return;
        };
        let block = match kind {
            Kind::Macro | Kind::Repetition => self.open.drain(depth..).next(),
            Kind::Arm | Kind::Descriptor => Some(self.open.remove(depth)),
        };
        if let Some(block) = block.filter(|_| depth < MAX_DEPTH) {
            let body = file.text.get(block.body - file.start..end - file.start);
            debug_assert!(body.is_some(), "a block ends before its body starts");
            self.find_parameters(&block, body.unwrap_or_default());
            let (range, is_macro) = (block.start..end, kind == Kind::Macro);
            self.ended.push(Block { range, is_macro });
        }
    }

    fn find_parameters(&mut self, block: &Open<'a>, body: &str) {
        if block.parameters.is_empty() {
            return;
        }
        let space = Space::Parameter(block.start as u32);
        for hole in find_holes(body, &block.parameters, false) {
            let Filler::Parameter(number) = hole.filler else {
                continue;
            };
            let at = block.body + hole.range.start + 1;
            self.parameters
                .add(block.parameters[number], space, at, Role::Use);
        }
    }
}
