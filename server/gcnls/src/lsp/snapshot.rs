//! One version of a document, analysed.

use std::ops::Range as Bytes;

use gcnls_inline::Memo;
use ropey::Rope;
use tower_lsp_server::ls_types::{Position, Range, Uri};

use crate::analysis::{Analysis, Context};
use crate::config::ConfigFiles;
use crate::dialect::{self, Dialect};
use crate::files;
use crate::host::Host;
use crate::text::{Place, Unit};

pub struct Snapshot {
    pub uri: Uri,
    pub version: i32,
    pub analysis: Analysis,
}

/// Why a document has no snapshot.
#[derive(Clone)]
pub enum Skipped {
    Foreign,
    TooLarge,
    Panicked,
}

impl Snapshot {
    pub fn new(
        uri: Uri,
        version: i32,
        rope: &Rope,
        host: Option<Host>,
        context: &Context,
        config: &ConfigFiles,
        memo: &mut Memo,
    ) -> Result<Snapshot, Skipped> {
        if rope.len_bytes() > files::MAX_BYTES {
            // A host file is most likely none of our business.
            return Err(host.map_or(Skipped::TooLarge, |_| Skipped::Foreign));
        }
        let mut text = String::from(rope);
        // Some editors send the byte order mark. A space takes the same one column.
        if text.starts_with('\u{feff}') {
            text = text.replacen('\u{feff}', " ", 1);
        }
        if host.is_none() && dialect::of(&text) == Dialect::Foreign {
            return Err(Skipped::Foreign);
        }
        let path = uri
            .to_file_path()
            .filter(|_| uri.scheme().as_str().eq_ignore_ascii_case("file"));
        let analysis = Analysis::new(text, path.as_deref(), host, context, config, memo);
        Ok(Snapshot {
            uri,
            version,
            analysis,
        })
    }

    pub fn offset(&self, position: Position) -> usize {
        let place = Place {
            line: position.line as usize,
            column: position.character as usize,
        };
        self.analysis.text.offset(place, Unit::Utf16)
    }

    pub fn range(&self, bytes: Bytes<usize>) -> Range {
        let position = |offset| {
            // The limit on a file's size keeps both within u32.
            let Place { line, column } = self.analysis.text.place(offset, Unit::Utf16);
            Position::new(line as u32, column as u32)
        };
        Range::new(position(bytes.start), position(bytes.end))
    }
}
