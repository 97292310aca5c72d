//! The preprocessor, parser, expander and analyses, and what an editor asks about their result.

#![no_main]

use std::path::PathBuf;

use bytestring::ByteString;
use gcnls_fuzz::{Input, assert_ranges, cursors};
use gcnls_ide::navigation::{self, Index};
use gcnls_ide::{format, machine_code, views, writing};
use gcnls_object::{Change, Format, IncludeError, Includes, Program, Request};

/// Every name that ends in `.inc` holds the text after the input's form feed.
struct OneFile(ByteString);

impl Includes for OneFile {
    fn text(&self, request: &Request) -> Result<(PathBuf, ByteString), IncludeError> {
        let found = (request.name.ends_with(".inc")).then(|| (request.name.into(), self.0.clone()));
        found.ok_or(IncludeError::NotFound)
    }

    fn bytes(&self, request: &Request) -> Result<Vec<u8>, IncludeError> {
        Ok(self.text(request)?.1.as_bytes().to_vec())
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(input) = Input::split(data) else {
        return;
    };
    let whole = input.text();
    let (text, included) = whole.split_once('\u{c}').unwrap_or((&whole, ""));
    let mut options = input.assembler_options();
    options.preprocess = input.has_option(0).then(Vec::new);
    options.is_fragment = input.has_option(1);
    let program = gcnls_object::assemble_file(text, &options, &OneFile(included.into()));
    let program = program.with_findings(gcnls_analysis::check);
    (program.diagnostics.iter()).for_each(|it| assert_ranges(it, text));

    if !input.is_rare() {
        return;
    }
    if !program.has_errors() {
        _ = program.elf([Format::Object, Format::CodeObject][usize::from(input.has_option(2))]);
    }
    let index = Index::new(&program);
    let cursors = cursors(text);
    edit(&program, text, cursors);
    for offset in cursors {
        gcnls_ide::hover(&program, offset);
        writing::signatures(&program, offset);
        navigation::definitions(&program, &index, offset);
        navigation::mentions(&program, &index, offset);
        views::expansion(&program, offset);
    }
    // Completion tries each candidate on the assembler, so one place must do.
    gcnls_ide::complete(&program, cursors[usize::from(input.has_option(2))]);
    if input.has_option(3) {
        view_whole(&program, &index, text);
        let edits = format::edits(text, &program, input.has_option(0), Default::default());
        format::apply(text, &edits);
    }
});

/// Puts one of the text's lines in the place of another.
fn edit(program: &Program, text: &str, cursors: [usize; 3]) {
    let [_, old, new] = cursors.map(|at| {
        let start = text[..at].rfind('\n').map_or(0, |it| it + 1);
        start..text[at..].find('\n').map_or(text.len(), |it| at + it + 1)
    });
    let new = &text[new];
    if let Some(inspection) = program.inspect_new_line(old.start, new, 0, new.trim_end().len()) {
        gcnls_ide::hover_in_program(&inspection);
    }
    let new_start = program.files.last().map_or(0, |it| it.range().end) + 1;
    program.preview(&[Change {
        old,
        new,
        new_start,
    }]);
}

fn view_whole(program: &Program, index: &Index, text: &str) {
    navigation::outline(index, &program.files[0]);
    navigation::folds(index, &program.files[0]);
    writing::tokens(program, index, 0..text.len());
    writing::computed_registers(program, 0..text.len());
    writing::encodings(program, 0..text.len());
    machine_code::rewrites(program, 0..text.len());
    views::listing(program, 0);
    views::pressure(program, 0);
}
