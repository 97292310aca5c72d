//! A quick look at what a text may include, without assembling it.

use std::collections::HashSet;
use std::io::{self, BufRead, Read};
use std::path::Path;

const WORD: &str = "include";
/// Bounds the search for a closing quote.
const MAX_PATH_BYTES: usize = 4096;
const PIECE_BYTES: u64 = 64 << 10;

/// The last component of each included path, in lower case. Comments and dead branches count too.
/// A name that a macro puts together is also there as a pattern, with `*` for its parameters.
#[derive(Default)]
pub struct IncludedNames(HashSet<String>);

impl IncludedNames {
    pub fn read(text: &str) -> IncludedNames {
        let spellings = [WORD.to_owned(), WORD.to_ascii_uppercase()];
        let hits = (spellings.iter()).flat_map(|it| memchr::memmem::find_iter(text.as_bytes(), it));
        let names = hits.filter_map(|at| {
            let is_directive = text[..at]
                .trim_end_matches([' ', '\t'])
                .ends_with(['.', '#']);
            let rest = text[at + WORD.len()..].trim_start_matches([' ', '\t']);
            let rest = rest.strip_prefix(['"', '<']).filter(|_| is_directive)?;
            let end =
                (rest.bytes().take(MAX_PATH_BYTES)).position(|it| b"\">\r\n".contains(&it))?;
            let name = rest[..end].rsplit('/').next()?.to_lowercase();
            Some([name.rsplit('\\').next().map(String::from), pattern(&name)])
        });
        IncludedNames(names.flatten().flatten().collect())
    }

    /// Reads some lines at a time: a neighbour may be far larger than the file that is open.
    pub fn scan(mut text: impl BufRead) -> io::Result<IncludedNames> {
        let (mut names, mut lines) = (HashSet::new(), Vec::new());
        while text.by_ref().take(PIECE_BYTES).read_to_end(&mut lines)? > 0 {
            text.read_until(b'\n', &mut lines)?;
            names.extend(IncludedNames::read(&crate::encoding::decode_in_place(&lines).0).0);
            lines.clear();
        }
        Ok(IncludedNames(names))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// The name under which `path` would be among them.
    pub fn key(path: &Path) -> String {
        let name = path.file_name().unwrap_or_default();
        name.to_string_lossy().to_lowercase()
    }
}

/// `k_*.inc` for `k_\arch\().inc`.
fn pattern(name: &str) -> Option<String> {
    let (prefix, _) = name.split_once('\\').filter(|_| !name.contains("\\\\"))?;
    let suffix = name.rsplit_once("\\()").map_or("", |(_, suffix)| suffix);
    let suffix = if suffix.contains('\\') { "" } else { suffix };
    Some(format!("{prefix}*{suffix}"))
}

/// Whether one of the `IncludedNames` is a pattern that `key` fits.
pub fn fits_pattern(name: &str, key: &str) -> bool {
    let parts = name.split_once('*');
    parts.is_some_and(|(prefix, suffix)| key.starts_with(prefix) && key.ends_with(suffix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_include_are_seen() {
        let text =
            ".include \"é/A.inc\"\r\n#  include <b.h>\n.INCLUDE\t\"c\"\ninclude \"d\"\n.include \"";
        let names = IncludedNames::read(text);
        let mut names: Vec<_> = names.iter().collect();
        names.sort_unstable();
        assert_eq!(names, ["a.inc", "b.h", "c"]);
    }

    #[test]
    fn a_long_file_loses_no_name_between_its_pieces() {
        let text: String = (0..20_000)
            .map(|it| format!(".include \"é{it}\"\r\n"))
            .collect();
        let marked = format!("\u{feff}{text}");
        let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.clone().into_bytes(), marked.into_bytes(), utf16] {
            let names = IncludedNames::scan(crate::encoding::decode_stream(&bytes[..])).unwrap();
            assert_eq!(names.0.len(), 20_000);
            assert!(names.0 == IncludedNames::read(&text).0);
        }
    }
}
