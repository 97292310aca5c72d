//! Divides a listing into its code and the text around that.

use std::ops::Range;

use bytestring::ByteString;
use foldhash::HashSet;
use gcnls_syntax::is_name_character;

use super::line::{Kind, Line, lines};
use super::tables::{data_rows, ends_function, is_branch};
use super::words::Words;
use super::{Listing, Mark, Row, recognise};

/// So few bytes between two addresses are lines that were deleted; more make an excerpt.
const MAX_DELETED_BYTES: u64 = 16;
const MAX_ZEROS: u64 = 1 << 16;

/// `llvm-objdump -D` prints these as if they were code.
const DATA_SECTIONS: &str = ".rodata .data .bss .note .dyn .hash .gnu .got .rel .debug .comment \
    .symtab .strtab .shstrtab .eh_frame .AMDGPU .llvm .init_array .fini_array";

struct ListingParser<'a> {
    source: &'a str,
    text: Vec<u8>,
    rows: Vec<Row>,
    marks: Vec<(usize, Mark)>,
    parts: Vec<usize>,
    descriptors: Vec<Range<usize>>,
    /// The names that branches give.
    branched_to: HashSet<&'a str>,
    section: usize,
    /// Where the next row should be, unless it is the first of its section.
    next_address: Option<u64>,
    /// The last mnemonic that is no padding, if nothing but padding has come since.
    last_mnemonic: Option<&'a str>,
    /// The start of a `...` line since the last row.
    zeros: Option<usize>,
}

impl Listing {
    pub fn read(source: &ByteString) -> Option<Listing> {
        let style = recognise::style_of(source)?;
        let mut lines = Vec::from_iter(lines(source, 0));
        for line in &mut lines {
            if matches!(&line.kind, Kind::Row(words) if words.style != style) {
                line.kind = Kind::Instruction;
            }
        }
        let is_dump = recognise::is_dump(source, &lines, style)?;
        let mut reader = ListingParser::new(source, &lines);
        match is_dump {
            true => reader.dump(&mut lines),
            false => (lines.iter()).for_each(|line| reader.plain_row(line)),
        }
        // llvm-mc prints this for a symbol in `.set`, and does not read it back.
        for line in &lines {
            if source[line.code.clone()].starts_with(".no_dead_strip") {
                reader.blank(line.code.clone());
            }
        }
        let text: ByteString = str::from_utf8(&reader.text).ok()?.into();
        let mut evaluated = text.clone();
        if !reader.descriptors.is_empty() {
            (std::mem::take(&mut reader.descriptors).into_iter()).for_each(|it| reader.blank(it));
            evaluated = str::from_utf8(&reader.text).ok()?.into();
        }
        reader.marks.sort_by_key(|it| it.0);
        Some(Listing {
            source: source.clone(),
            text,
            evaluated,
            is_dump,
            rows: reader.rows,
            marks: reader.marks,
            parts: reader.parts,
            rivals: Vec::new(),
        })
    }
}

impl<'a> ListingParser<'a> {
    fn new(source: &'a str, lines: &[Line]) -> ListingParser<'a> {
        let codes = lines.iter().map(|it| &source[it.code.clone()]);
        let branches = codes.filter(|it| is_branch(it));
        ListingParser {
            source,
            text: source.as_bytes().to_vec(),
            rows: Vec::new(),
            marks: Vec::new(),
            parts: Vec::new(),
            descriptors: Vec::new(),
            branched_to: branches.filter_map(|it| it.rsplit(' ').next()).collect(),
            section: 0,
            next_address: None,
            last_mnemonic: None,
            zeros: None,
        }
    }

    fn blank(&mut self, range: Range<usize>) {
        self.text[range].fill(b' ');
    }

    fn plain_row(&mut self, line: &Line) {
        if let Kind::Row(words) = &line.kind {
            self.rows.push(Row {
                code: line.code.clone(),
                words: words.clone(),
                address: words.address.or(self.next_address).unwrap_or(0),
                section: self.section,
            });
        }
    }

    fn dump(&mut self, lines: &mut [Line]) {
        self.set_data_aside(lines);
        let data = data_rows(self.source, lines);
        for group in lines.split_inclusive(|it| matches!(it.kind, Kind::Row(_))) {
            let (between, row) = match group {
                [
                    between @ ..,
                    row @ Line {
                        kind: Kind::Row(words),
                        ..
                    },
                ] => (between, Some((row, words))),
                _ => (group, None),
            };
            let foreign = self.foreign_lines(between, row.is_some());
            for (index, line) in between.iter().enumerate() {
                if index == foreign.start && !foreign.is_empty() {
                    self.marks.push((line.range.start, Mark::Break));
                }
                self.between_rows(line, foreign.contains(&index));
            }
            if let Some((line, words)) = row {
                self.row(line, words, data.contains(&line.range.start));
            }
        }
    }

    /// Takes descriptors, and sections that hold no code, out of the reading.
    fn set_data_aside(&mut self, lines: &mut [Line]) {
        let (mut in_data, mut in_descriptor) = (false, false);
        for line in lines {
            let code = &self.source[line.code.clone()];
            match &line.kind {
                Kind::Section(name) => {
                    let name = &self.source[name.clone()];
                    in_data = DATA_SECTIONS.split(' ').any(|it| name.starts_with(it));
                    in_descriptor = false;
                    continue;
                }
                Kind::Symbol(name) => in_descriptor = self.source[name.clone()].ends_with(".kd"),
                Kind::Blank | Kind::Heading => continue,
                _ => {}
            }
            if code.starts_with(".amdhsa_") || code == ".end_amdhsa_kernel" {
                self.descriptors.push(line.range.clone());
            } else if in_data || in_descriptor {
                self.blank(line.range.clone());
            } else {
                continue;
            }
            line.kind = Kind::Blank;
        }
    }

    /// Of the lines between two rows, those from the first that is no assembly to the last. What
    /// looks like assembly among them is a compiler's intermediate code.
    fn foreign_lines(&self, lines: &[Line], is_before_row: bool) -> Range<usize> {
        let is_prose = |it: &Line| matches!(it.kind, Kind::Prose | Kind::Heading);
        // An indented line within the code is a slip in an edit, and deserves its error.
        let is_slip = |it: &Line| {
            let code = &self.source[it.code.clone()];
            let is_indented = it.code.start > it.range.start;
            is_indented && code.starts_with(is_name_character) && !self.rows.is_empty()
        };
        let Some(first) = lines.iter().position(|it| is_prose(it) && !is_slip(it)) else {
            return 0..0;
        };
        let first = if self.rows.is_empty() { 0 } else { first };
        let entry = lines.iter().rposition(|it| self.is_entry(it));
        let last = lines.iter().rposition(is_prose).unwrap_or(first);
        match is_before_row {
            true => first..entry.unwrap_or(0).max(last + 1),
            false => first..lines.len(),
        }
    }

    fn is_entry(&self, line: &Line) -> bool {
        self.source[line.code.clone()] == *"BB0:"
    }

    fn between_rows(&mut self, line: &Line, is_foreign: bool) {
        let (at, text) = (
            line.range.start,
            self.source[line.range.clone()].trim_start(),
        );
        match &line.kind {
            Kind::Symbol(name) => return self.symbol(line, name.clone()),
            Kind::Label if !is_foreign && self.is_entry(line) => {
                self.start_section(at);
                let name = line.code.start..line.code.end - 1;
                return self.marks.push((at, Mark::Function(name)));
            }
            Kind::Section(_) => self.start_section(at),
            // The parts of one shader run on into each other.
            Kind::Heading if !text.starts_with("Shader ") => {
                self.start_section(at);
            }
            Kind::Heading => self.parts.push(at),
            Kind::Zeros => self.zeros = Some(at),
            &Kind::Repeat(count) => {
                let size = self.rows.last().map_or(0, |it| it.words.bytes.len() as u64);
                let bytes = count.saturating_mul(size);
                self.next_address = self.next_address.map(|it| it.saturating_add(bytes));
                self.marks.push((at, Mark::Repeat(count)));
            }
            Kind::Relocation => {}
            // What the user says of the processor may stand anywhere.
            Kind::Blank if text.starts_with([';', '#']) || text.starts_with("//") => return,
            Kind::Directive if text.starts_with(".amdgcn_target") => return,
            _ if !is_foreign => return,
            _ => {}
        }
        self.blank(line.range.clone());
    }

    fn start_section(&mut self, at: usize) {
        if self.next_address.take().is_some() {
            self.section += 1;
            self.marks.push((at, Mark::Section(self.section)));
        }
        (self.last_mnemonic, self.zeros) = (None, None);
        self.parts.push(at);
    }

    /// Leaves `name :` of `0000000000000100 <name>:`, in quotes if the name needs them.
    fn symbol(&mut self, line: &Line, name: Range<usize>) {
        let text = &self.source[name.clone()];
        let has_brackets = self.source[name.end..].starts_with('>');
        let is_plain = text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
            && text.chars().all(is_name_character);
        if text.is_empty() || text.contains(['"', '\\']) || !(is_plain || has_brackets) {
            return self.blank(line.range.clone());
        }
        self.blank(line.range.start..name.start);
        if has_brackets {
            let around = if is_plain { b' ' } else { b'"' };
            (self.text[name.start - 1], self.text[name.end]) = (around, around);
        }
        // A listing does not give the types of its symbols.
        let is_aligned = self.next_address.is_none_or(|it| it.is_multiple_of(256));
        let follows_end = self
            .last_mnemonic
            .is_none_or(|it| ends_function(it) || (it == "s_branch" && is_aligned));
        if (follows_end || self.zeros.is_some()) && !self.branched_to.contains(text) {
            self.marks.push((line.range.start, Mark::Function(name)));
            self.parts.push(line.range.start);
        }
    }

    fn row(&mut self, line: &Line, words: &Words, is_data: bool) {
        let (at, size) = (line.range.start, words.bytes.len() as u64);
        let expected = self.next_address;
        let address = words.address.or(expected).unwrap_or(0);
        match (
            self.zeros.take(),
            expected.map(|it| address.checked_sub(it)),
        ) {
            (_, Some(None)) => self.start_section(at),
            (Some(start), Some(Some(gap @ 1..=MAX_ZEROS))) => {
                self.marks.push((start, Mark::Data(gap)))
            }
            (Some(start), _) => self.marks.push((start, Mark::Break)),
            (None, Some(Some(gap))) if gap > MAX_DELETED_BYTES => {
                self.marks.push((at, Mark::Break))
            }
            _ => {}
        }
        self.plain_row(line);
        self.next_address = Some(address.saturating_add(size));
        let code = &self.source[line.code.clone()];
        let mnemonic = code.split([' ', '\t']).next().unwrap_or_default();
        if !is_data && !matches!(mnemonic, "s_nop" | "s_code_end") {
            self.last_mnemonic = Some(mnemonic);
        }
        // Mesa's words for what its disassembler cannot print, and LLVM's.
        let is_undecoded = code == "(invalid instruction)"
            || code.ends_with(" + clamp")
            || code.ends_with(" + sdwa")
            || code.starts_with('<');
        if is_undecoded || (is_data && !code.starts_with('.')) {
            self.blank(line.code.clone());
            self.marks.push((at, Mark::Data(size)));
        }
    }
}
