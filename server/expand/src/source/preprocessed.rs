//! The way from preprocessed text back to what was written.

use std::ops::Range;
use std::sync::OnceLock;

use gcnls_cpp::assembly::{Link, Output, Stretch, Use};
use gcnls_syntax::Span;

use super::files::{IncludeError, SourceFile, file_at};
use super::origin::{BufferId, BufferSpan, Frames, Origin, Piece};

type Notes = Vec<(Range<usize>, String)>;

/// How many definitions are listed for one fault.
const MAX_NOTES: usize = 8;
const MAX_BLANKS: usize = 256;

#[derive(Debug)]
pub struct Preprocessed {
    pub output: Output<IncludeError>,
    /// Where in the text something unknown stands, in order.
    pub gaps: Vec<usize>,
    as_typed: OnceLock<String>,
}

impl Preprocessed {
    pub fn new(output: Output<IncludeError>) -> Preprocessed {
        let unknowns = output.gaps.iter().chain(&output.doubts);
        let mut gaps: Vec<_> = unknowns.map(|(at, _)| *at).collect();
        gaps.sort_unstable();
        Preprocessed {
            output,
            gaps,
            as_typed: OnceLock::new(),
        }
    }

    /// Adds the text to `frames`, after the files that it was made from.
    pub fn add_to(&self, frames: &mut Frames, files: &[SourceFile]) -> BufferSpan {
        let wholes: Vec<BufferSpan> = files.iter().map(|file| frames.add_file(file).0).collect();
        let spot = |range: Range<usize>| {
            let index = files.partition_point(|file| file.start <= range.start) - 1;
            let start = files[index].start;
            BufferSpan {
                span: span(range.start - start..range.end - start),
                ..wholes[index]
            }
        };
        let piece = |text: Range<usize>, source| Piece {
            span: span(text),
            written: spot(source),
            argument: None,
        };
        let mut pieces = Vec::new();
        let (mut text_end, mut source_end) = (0, 0);
        for Stretch {
            text,
            source,
            expansion,
            ..
        } in &self.output.stretches
        {
            if source_end + (text.start - text_end) != source.start || *expansion != 0 {
                let spaces = blanks(self.output.text[text_end..text.start].bytes().rev());
                let written = file_at(files, source.start)
                    .and_then(|file| file.text.get(..source.start - file.start));
                let blanks = blanks(written.unwrap_or_default().bytes().rev());
                pieces.push(piece(
                    text.start - spaces..text.start,
                    source.start - blanks..source.start,
                ));
            }
            if *expansion != 0 || text.len() != source.len() {
                pieces.push(piece(text.clone(), source.clone()));
            }
            if self.output.text[text.end..].starts_with("\n\n") {
                let after = file_at(files, source.end)
                    .and_then(|file| file.text.get(source.end - file.start..));
                let blanks = blanks(after.unwrap_or_default().bytes());
                pieces.push(piece(
                    text.end..text.end + 1,
                    source.end..source.end + blanks,
                ));
                (text_end, source_end) = (text.end + 1, source.end + blanks);
            } else {
                (text_end, source_end) = (text.end, source.end);
            }
        }
        frames.add_text(self.output.text.to_string(), wholes[0], pieces)
    }

    /// Those that a span touches, or the one before it if it touches none.
    fn stretches(&self, span: Span) -> &[Stretch] {
        let all = &self.output.stretches;
        let (start, end) = (span.start as usize, span.end as usize);
        let after = all.partition_point(|it| it.text.start < end.max(start + 1));
        let first = all.partition_point(|it| it.text.end <= start);
        &all[first.min(after.saturating_sub(1))..after]
    }

    /// The `#include` lines that lead to a file, from the main text down.
    pub fn included_by(&self, inclusion: u32) -> Notes {
        let links = Link::chain(&self.output.inclusions, inclusion);
        let mut notes: Vec<_> = links
            .map(|link| (link.place.clone(), "included here".to_owned()))
            .collect();
        notes.reverse();
        notes
    }
}

fn span(range: Range<usize>) -> Span {
    Span::new(range.start as u32, range.end as u32)
}

fn blanks(bytes: impl Iterator<Item = u8>) -> usize {
    bytes
        .take(MAX_BLANKS)
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count()
}

impl Frames {
    /// A buffer's text, with a space where the preprocessor dropped the blanks at the end of a line.
    /// What may be written at the cursor depends on it.
    pub fn text_as_typed(&self, buffer: BufferId) -> &str {
        match &self.preprocessed {
            Some((own, it)) if *own == buffer => it
                .as_typed
                .get_or_init(|| it.output.text.replace("\n\n", " \n")),
            _ => self.buffer_text(buffer),
        }
    }

    /// Where a spot is in the preprocessed text, if it comes from there.
    fn preprocessed_at(&self, spot: BufferSpan) -> Option<(&Preprocessed, Span)> {
        let (buffer, preprocessed) = self.preprocessed.as_ref()?;
        Some((preprocessed, self.within(spot, *buffer)?))
    }

    /// Puts the `#include` lines before the way to a span, and the `#define` lines after it.
    pub fn add_preprocessor_notes(
        &self,
        chain: &mut Notes,
        origin: Origin,
        span: Span,
        files: &[SourceFile],
    ) {
        let own = self.spot(origin, span);
        let call = self
            .entries(origin)
            .last()
            .map(|entry| self.spot(entry.origin, entry.name));
        if let Some((preprocessed, span)) = self.preprocessed_at(call.unwrap_or(own))
            && let Some(first) = preprocessed.stretches(span).first()
        {
            chain.splice(..0, preprocessed.included_by(first.inclusion));
        }
        let typed = std::iter::successors(Some(own), |&spot| self.argument(spot)).last();
        chain.extend(self.definitions(typed.unwrap_or(own), files));
    }

    fn definitions(&self, spot: BufferSpan, files: &[SourceFile]) -> Notes {
        let Some((preprocessed, span)) = self.preprocessed_at(spot) else {
            return Vec::new();
        };
        let stretches = preprocessed.stretches(span);
        let mut notes = Vec::new();
        let links = stretches
            .iter()
            .flat_map(|it| Link::chain(&preprocessed.output.expansions, it.expansion));
        for Link { place, .. } in links.filter(|link| !link.place.is_empty()).take(MAX_NOTES) {
            let name = file_at(files, place.start).and_then(|file| {
                file.text
                    .get(place.start - file.start..place.end - file.start)
            });
            notes.push((
                place.clone(),
                format!("`{}` is defined here", name.unwrap_or_default()),
            ));
        }
        notes
    }

    /// The `#include` in the main text that a spot comes through.
    pub fn outermost_inclusion(&self, spot: BufferSpan) -> Option<Range<usize>> {
        let (preprocessed, span) = self.preprocessed_at(spot)?;
        let inclusion = preprocessed.stretches(span).first()?.inclusion;
        Some(
            Link::chain(&preprocessed.output.inclusions, inclusion)
                .last()?
                .place
                .clone(),
        )
    }

    /// Whether a line, or one that led to it, may hold a C macro that is not known.
    pub fn has_unknown_macro(&self, origin: Origin) -> bool {
        let Some((_, preprocessed)) = &self.preprocessed else {
            return false;
        };
        let mut origins = self
            .entries(origin)
            .map(|entry| entry.origin)
            .chain([origin]);
        origins.any(|origin| {
            let start = self.preprocessed_at(self.spot(origin, Span::default()));
            let doubts = &preprocessed.output.doubts;
            start.is_some_and(|(_, span)| {
                doubts
                    .binary_search_by_key(&(span.start as usize), |(at, _)| *at)
                    .is_ok()
            })
        })
    }

    /// The arms of `#if` that are never taken.
    pub fn inactive_c_arms(&self) -> &[Range<usize>] {
        let preprocessed = self.preprocessed.as_ref();
        preprocessed.map_or(&[], |(_, it)| &it.output.inactive)
    }

    /// The use of a C macro whose name is at `offset`.
    pub fn c_macro_at(&self, offset: usize) -> Option<&Use> {
        let (_, preprocessed) = self.preprocessed.as_ref()?;
        let mut uses = preprocessed.output.uses.iter();
        uses.find(|it| (it.name.start..=it.name.end).contains(&offset))
    }
}
