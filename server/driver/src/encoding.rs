//! From a file's bytes to text and back. No other code sees a byte order mark.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use bytestring::ByteString;
use encoding_rs_io::DecodeReaderBytes;
use ropey::Rope;

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Decoded {
    pub text: ByteString,
    /// Some bytes were not valid text, and U+FFFD stands for them.
    pub lossy: bool,
}

/// Reads UTF-8, or UTF-16 with a byte order mark. The text has no mark.
pub fn decode(bytes: impl Into<Vec<u8>>) -> Decoded {
    let mut bytes = bytes.into();
    let (text, lossy) = decode_in_place(&bytes);
    let text = match text {
        Cow::Owned(text) => text,
        Cow::Borrowed(text) => {
            bytes.drain(..bytes.len() - text.len());
            String::from_utf8(bytes).unwrap_or_default()
        }
    };
    Decoded {
        text: text.into(),
        lossy,
    }
}

/// As `decode`, for bytes that are only lent.
pub(crate) fn decode_in_place(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, lossy) = encoding_rs::UTF_8.decode(bytes);
    (text, lossy)
}

/// As `decode`, for a text that need not be held whole.
pub(crate) fn decode_stream(bytes: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytes::new(bytes))
}

/// Some editors send the mark as a character. A space takes the same one column.
pub(crate) fn blank_byte_order_mark(rope: &mut Rope) {
    if rope.get_char(0) == Some(BYTE_ORDER_MARK) {
        rope.remove(..1);
        rope.insert_char(0, ' ');
    }
}

/// The new content of a file that held `original`, with its mark if it had one. `None` if it was
/// not UTF-8 throughout, since writing the text would then change other bytes too.
pub fn encode_like(original: &[u8], text: &str) -> Option<String> {
    let original = str::from_utf8(original).ok()?;
    if original.starts_with(BYTE_ORDER_MARK) {
        Some(format!("{BYTE_ORDER_MARK}{text}"))
    } else {
        Some(text.to_owned())
    }
}

pub(crate) fn has_nul(text: &str) -> bool {
    memchr::memchr(0, text.as_bytes()).is_some()
}

pub(crate) const NUL_MESSAGE: &str = "holds NUL bytes, as a binary file or UTF-16 without a byte order mark does; source must be UTF-8 text";

pub fn require_text(text: &str) -> io::Result<()> {
    if has_nul(text) {
        return Err(io::Error::other(NUL_MESSAGE));
    }
    Ok(())
}
