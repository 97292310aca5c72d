//! Where each line came from.
//!
//! A *buffer* is text: a file, or what substitution made of another buffer. A *frame* is one
//! reading of a buffer, with the call, repetition or `.include` that led to it. A body that needs no
//! substitution is read where it stands, so it has many frames and no buffer of its own.

use std::ops::Range;
use std::sync::Arc;

use bytestring::ByteString;
use foldhash::HashMap;
use gcnls_syntax::Span;

use super::files::SourceFile;
use super::preprocessed::Preprocessed;
use crate::PushAmply;

/// The start of a line. The line's spans count from here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub frame: FrameId,
    /// In the frame's buffer.
    pub start: u32,
}

impl Origin {
    /// Whether the line is read where it stands in the main text.
    pub fn is_main(self) -> bool {
        self.frame == FrameId(0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FrameId(u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BufferId(u32);

/// A stretch of a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BufferSpan {
    pub buffer: BufferId,
    pub span: Span,
}

/// Text that stands in place of what was written. After it, the text goes on as it does after
/// `written`.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// In the buffer that was made.
    pub span: Span,
    pub written: BufferSpan,
    /// The argument that the text was taken from.
    pub argument: Option<BufferSpan>,
}

#[derive(Debug)]
struct Buffer {
    text: ByteString,
    source: Source,
}

#[derive(Debug)]
enum Source {
    /// With its offset in the program.
    File(usize),
    /// Up to its first piece, the text is as at `from`.
    Made {
        from: BufferSpan,
        pieces: Box<[Piece]>,
    },
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub buffer: BufferId,
    /// `None` for the main text.
    pub entry: Option<Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// The line that led here.
    pub origin: Origin,
    /// The name of the macro or the directive on that line.
    pub name: Span,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Include,
    Call,
    /// From 0.
    Repetition(u32),
}

#[derive(Debug, Default)]
pub struct Frames {
    buffers: Vec<Buffer>,
    frames: Vec<Frame>,
    /// By their offsets.
    files: HashMap<usize, BufferSpan>,
    /// What the C preprocessor made of the main text, and the buffer that holds it.
    pub preprocessed: Option<(BufferId, Arc<Preprocessed>)>,
}

impl Frames {
    /// All of a file, and whether it is new.
    pub fn add_file(&mut self, file: &SourceFile) -> (BufferSpan, bool) {
        if let Some(&known) = self.files.get(&file.start) {
            return (known, false);
        }
        let whole = self.add_buffer(file.text.clone(), Source::File(file.start));
        self.files.insert(file.start, whole);
        (whole, true)
    }

    /// `pieces` are in order, and lead to buffers that exist already.
    pub fn add_text(&mut self, text: String, from: BufferSpan, pieces: Vec<Piece>) -> BufferSpan {
        let pieces = pieces.into();
        self.add_buffer(text.into(), Source::Made { from, pieces })
    }

    fn add_buffer(&mut self, text: ByteString, source: Source) -> BufferSpan {
        let whole = BufferSpan {
            buffer: BufferId(self.buffers.len() as u32),
            span: Span::new(0, text.len() as u32),
        };
        self.buffers.push_amply(Buffer { text, source });
        whole
    }

    pub fn enter(&mut self, buffer: BufferId, entry: Option<Entry>) -> FrameId {
        self.frames.push_amply(Frame { buffer, entry });
        FrameId(self.frames.len() as u32 - 1)
    }

    pub fn all(&self) -> impl Iterator<Item = &Frame> {
        self.frames.iter()
    }

    pub fn shared_text(&self, buffer: BufferId) -> ByteString {
        let buffer = self.buffers.get(buffer.0 as usize);
        buffer.map(|it| it.text.clone()).unwrap_or_default()
    }

    /// The files, and all that substitution has made.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.buffers.iter().map(|it| &*it.text)
    }

    pub fn buffer_text(&self, buffer: BufferId) -> &str {
        let buffer = self.buffers.get(buffer.0 as usize);
        buffer.map_or("", |it| &it.text)
    }

    pub fn text(&self, spot: BufferSpan) -> &str {
        spot.span.of(self.buffer_text(spot.buffer))
    }

    pub fn spot(&self, origin: Origin, span: Span) -> BufferSpan {
        let frame = self.frames.get(origin.frame.0 as usize);
        let at = |offset: u32| origin.start.saturating_add(offset);
        BufferSpan {
            buffer: frame.map(|it| it.buffer).unwrap_or_default(),
            span: Span::new(at(span.start), at(span.end)),
        }
    }

    /// What led to a line, innermost first.
    pub fn entries(&self, origin: Origin) -> impl Iterator<Item = &Entry> {
        let entry = |origin: Origin| self.frames.get(origin.frame.0 as usize)?.entry.as_ref();
        std::iter::successors(entry(origin), move |inner| entry(inner.origin))
    }

    /// Where a span of a line stands in the files: in a body, and not at the arguments.
    pub fn range(&self, origin: Origin, span: Span) -> Range<usize> {
        self.written(self.spot(origin, span))
    }

    pub fn written(&self, spot: BufferSpan) -> Range<usize> {
        let start = self.offset(spot.buffer, spot.span.start, false);
        match spot.span.start < spot.span.end {
            true => start..self.offset(spot.buffer, spot.span.end, true).max(start),
            false => start..start,
        }
    }

    /// Where `spot` stands in a buffer, if it was made from that one.
    pub fn within(&self, spot: BufferSpan, buffer: BufferId) -> Option<Span> {
        let trace = |at, is_end| self.trace(spot.buffer, at, is_end, Some(buffer));
        let (found, start) = trace(spot.span.start, false);
        let (_, end) = trace(spot.span.end, spot.span.start < spot.span.end);
        (found == buffer).then(|| Span::new(start, end.max(start)))
    }

    fn offset(&self, buffer: BufferId, at: u32, is_end: bool) -> usize {
        let (buffer, at) = self.trace(buffer, at, is_end, None);
        match self.buffers.get(buffer.0 as usize).map(|it| &it.source) {
            Some(Source::File(start)) => start + at as usize,
            _ => 0,
        }
    }

    /// Follows a place back to a file, or to the buffer `stop`.
    fn trace(
        &self,
        mut buffer: BufferId,
        mut at: u32,
        is_end: bool,
        stop: Option<BufferId>,
    ) -> (BufferId, u32) {
        loop {
            let (from, pieces) = match self.buffers.get(buffer.0 as usize).map(|it| &it.source) {
                Some(Source::Made { from, pieces }) if stop != Some(buffer) => (from, pieces),
                _ => return (buffer, at),
            };
            let before = pieces.partition_point(|it| it.span.start + u32::from(is_end) <= at);
            (buffer, at) = match before.checked_sub(1).and_then(|last| pieces.get(last)) {
                None => (from.buffer, from.span.start.saturating_add(at)),
                Some(Piece { span, written, .. }) if at < span.end && !is_end => {
                    (written.buffer, written.span.start)
                }
                Some(Piece { span, written, .. }) => {
                    let past = at.saturating_sub(span.end);
                    (written.buffer, written.span.end.saturating_add(past))
                }
            };
        }
    }

    /// The pieces that lie in `spot`, or that are empty and touch it.
    pub fn pieces(&self, spot: BufferSpan) -> impl Iterator<Item = &Piece> {
        let all = match self
            .buffers
            .get(spot.buffer.0 as usize)
            .map(|it| &it.source)
        {
            Some(Source::Made { pieces, .. }) => &pieces[..],
            _ => &[],
        };
        let Span { start, end } = spot.span;
        let first = all.partition_point(|it| it.span.end < start);
        let near = all
            .iter()
            .skip(first)
            .take_while(move |it| it.span.start <= end);
        near.filter(move |it| {
            it.span.start == it.span.end || (it.span.start < end && start < it.span.end)
        })
        // The C preprocessor changes white space, which is no substitution.
        .filter(move |it| {
            let made = BufferSpan {
                span: it.span,
                ..spot
            };
            [it.written, made]
                .iter()
                .any(|it| !self.text(*it).trim_start().is_empty())
        })
    }

    /// The arguments that `spot` was made from, as the caller wrote them.
    /// Those of a macro come before those of an `.irp` within it.
    pub fn argument(&self, spot: BufferSpan) -> Option<BufferSpan> {
        let earlier = self
            .before_substitution(spot)
            .and_then(|it| self.argument(it));
        earlier.or_else(|| self.own_argument(spot))
    }

    /// The same text in the body that its buffer was made from.
    fn before_substitution(&self, spot: BufferSpan) -> Option<BufferSpan> {
        let Source::Made { from, .. } = self.buffers.get(spot.buffer.0 as usize)?.source else {
            return None;
        };
        let place = |at, is_end| self.trace(spot.buffer, at, is_end, Some(from.buffer));
        let ((buffer, start), (other, end)) =
            (place(spot.span.start, false), place(spot.span.end, true));
        let span = Span::new(start, end);
        (buffer == from.buffer && other == buffer && start < end)
            .then_some(BufferSpan { buffer, span })
    }

    fn own_argument(&self, spot: BufferSpan) -> Option<BufferSpan> {
        let taken = self.pieces(spot).filter_map(|piece| {
            let mut argument = piece
                .argument
                .filter(|_| piece.span.start < piece.span.end)?;
            let made = BufferSpan {
                span: piece.span,
                ..spot
            };
            // Only an argument that was copied as it stands can be narrowed to a part.
            if self.text(made) == self.text(argument) {
                argument.span.start += spot.span.start.saturating_sub(piece.span.start);
                argument.span.end -= piece.span.end.saturating_sub(spot.span.end);
            }
            Some(argument)
        });
        taken.reduce(|all, next| match all.buffer == next.buffer {
            true => BufferSpan {
                span: all.span.to(next.span),
                ..all
            },
            false => all,
        })
    }

    /// Where the text of `spot` was typed: in the outermost argument, or else in the body.
    pub fn typed(&self, spot: BufferSpan) -> Range<usize> {
        let arguments = std::iter::successors(Some(spot), |&spot| self.argument(spot));
        self.written(arguments.last().unwrap_or(spot))
    }

    /// What a reader of the main text takes for the source of a line: the line itself, or else the
    /// outermost call or `.include`.
    pub fn outermost(&self, origin: Origin, span: Span) -> Range<usize> {
        let leaves = |entry: &&Entry| !matches!(entry.cause, Cause::Repetition(_));
        let spot = match self.entries(origin).filter(leaves).last() {
            Some(entry) => self.spot(entry.origin, entry.name),
            None => self.spot(origin, span),
        };
        self.outermost_inclusion(spot)
            .unwrap_or_else(|| self.written(spot))
    }
}
