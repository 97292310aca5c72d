//! A quick look at what a text may include, without assembling it.

use std::collections::HashSet;
use std::path::Path;

const WORD: &str = "include";
/// Bounds the search for a closing quote.
const MAX_PATH_BYTES: usize = 4096;

/// The last component of each included path, in lower case. Comments and dead branches count too.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn read(text: &str) -> Names {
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
            Some(rest[..end].rsplit(['/', '\\']).next()?.to_lowercase())
        });
        Names(names.collect())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_include_are_seen() {
        let text =
            ".include \"é/A.inc\"\r\n#  include <b.h>\n.INCLUDE\t\"c\"\ninclude \"d\"\n.include \"";
        let names = Names::read(text);
        let mut names: Vec<_> = names.iter().collect();
        names.sort_unstable();
        assert_eq!(names, ["a.inc", "b.h", "c"]);
    }
}
