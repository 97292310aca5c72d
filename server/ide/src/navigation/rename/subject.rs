//! Which name the cursor is on.

use std::ops::Range;
use std::path::{Path, PathBuf};

use bytestring::ByteString;
use gcnls_object::{IncludeError, Includes, Program, Request};
use gcnls_syntax::is_name_character;

use crate::navigation::expansion::Expansion;
use crate::navigation::index::Index;

pub const NOT_A_NAME: &str = "only a label, a symbol, a macro or a parameter can be renamed";

/// The label, symbol, macro or parameter at a place, or else why there is none.
pub fn renamable(program: &Program, index: &Index, offset: usize) -> Result<Range<usize>, String> {
    if index.numeric.at(offset).is_some() {
        return Err("a numeric label cannot be renamed".to_owned());
    }
    if let Some(found) = index.at(offset) {
        return Ok(found.range());
    }
    // The index lacks the names that only substitution reveals.
    let file = program.file_at(offset);
    let (before, after) = (file.text.split_at_checked(offset - file.start)).ok_or(NOT_A_NAME)?;
    let start = before.trim_end_matches(is_name_character).len();
    let end = file.text.len() - after.trim_start_matches(is_name_character).len();
    let word = &file.text[start..end];
    let word = word.strip_suffix(".kd").unwrap_or(word);
    let is_register = index
        .registers
        .iter()
        .any(|(span, _)| span.range().contains(&offset))
        && !index.occurrences.iter().any(|it| *it.name == *word);
    if word.is_empty() || is_register {
        return Err(NOT_A_NAME.to_owned());
    }
    let expansion = Expansion::new(program.files[0].text.clone(), &Loaded(program), word, word);
    let is_here = |&mention: &usize| {
        let (index, local) = expansion.locate(mention);
        local == start && expansion.files[index].text == file.text
    };
    let mut mentions = expansion.mentions.values().flat_map(|it| it.keys());
    if mentions.any(is_here) {
        Ok(file.start + start..file.start + start + word.len())
    } else {
        Err(NOT_A_NAME.to_owned())
    }
}

/// The files that a program has included.
struct Loaded<'a>(&'a Program);

impl Includes for Loaded<'_> {
    fn text(&self, request: &Request) -> Result<(PathBuf, ByteString), IncludeError> {
        let name = Path::new(request.name).file_name();
        let found = self.0.files.iter().find(|it| it.path.file_name() == name);
        let file = found.ok_or(IncludeError::NotFound)?;
        Ok((file.path.clone(), file.text.clone()))
    }

    fn bytes(&self, _: &Request) -> Result<Vec<u8>, IncludeError> {
        Err(IncludeError::Unavailable)
    }
}
