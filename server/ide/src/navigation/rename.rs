//! Renaming, which is refused wherever a use might be missed or a meaning changed.

use std::ops::Range;

use gcnls_asm::program::{Program, directive_names, is_register};
use gcnls_asm::syntax::is_keyword;
use gcnls_isa::Mnemonic;

use super::index::{Index, Occurrence, Role, Space};
use crate::cursor::is_name_character;

/// The name at a place, if it can be renamed, or else why not.
pub fn renamable(program: &Program, index: &Index, offset: usize) -> Result<Range<usize>, String> {
    Ok(subject(program, index, offset)?.range())
}

/// The ranges that the new name replaces.
pub fn rename(
    program: &Program,
    index: &Index,
    offset: usize,
    new: &str,
) -> Result<Vec<Range<usize>>, String> {
    let old = subject(program, index, offset)?;
    if !new.starts_with(|it: char| it.is_ascii_alphabetic() || "_.".contains(it))
        || !new.chars().all(is_name_character)
        || !new.contains(|it: char| it.is_ascii_alphabetic() || it == '_')
        || new
            .trim_start_matches('.')
            .starts_with(|it: char| it.is_ascii_digit())
    {
        return Err(
            "a name has letters, digits, `_`, `.` and `$`, and does not start like a number"
                .to_owned(),
        );
    }
    let is_reserved = match old.space {
        Space::Symbol => {
            is_register(new)
                || is_keyword(new)
                || ["off", "abs", "neg", "sext", "lit", "lit64"].contains(&new)
                // The directives of sections are symbols too.
                || directive_names().any(|it| it == new)
        }
        Space::Macro => {
            Mnemonic::all().iter().any(|it| it.name() == new)
                || directive_names().any(|it| it == new)
        }
        Space::Parameter(_) => false,
    };
    if is_reserved {
        return Err(format!("`{new}` has a meaning to the assembler"));
    }
    // After `.altmacro` a parameter captures any word, so then names must differ across spaces.
    let may_capture = program.files.iter().any(|it| it.text.contains(".altmacro"));
    let is_parameter = |space| matches!(space, Space::Parameter(_));
    let meets = |it: &Occurrence| {
        it.space == old.space
            || (is_parameter(it.space)
                && is_parameter(old.space)
                && index.are_nested(it.space, old.space))
            || (may_capture && is_parameter(it.space) != is_parameter(old.space))
    };
    let is_made = old.space == Space::Symbol
        && program
            .inspect(0)
            .is_some_and(|it| it.symbols.symbol(new).is_some());
    if new != &*old.name
        && (is_made
            || index
                .occurrences
                .iter()
                .any(|it| &*it.name == new && meets(it)))
    {
        return Err(format!("`{new}` is taken"));
    }
    Ok(index.all_of(old).map(Occurrence::range).collect())
}

fn subject<'i>(
    program: &Program,
    index: &'i Index,
    offset: usize,
) -> Result<&'i Occurrence, String> {
    if index.numeric.at(offset).is_some() {
        return Err("a numeric label cannot be renamed".to_owned());
    }
    let found = index
        .at(offset)
        .ok_or("only a label, a symbol, a macro or a parameter can be renamed")?;
    let name = &*found.name;
    let is_ambiguous = |(space, word): &(Space, Box<str>)| {
        &**word == name && (*space == found.space || found.space == Space::Symbol)
    };
    if index.ambiguous.iter().any(is_ambiguous) {
        return Err(format!(
            "`{name}` also stands with no backslash in a macro that has it as a parameter, and `.altmacro` may apply there"
        ));
    }
    if index.shared_keywords.contains(&(found.space, name.into())) {
        return Err(format!(
            "a call gives `{name}` by name, and its macro has several definitions"
        ));
    }
    if matches!(found.space, Space::Parameter(_)) {
        return Ok(found);
    }
    let all: Vec<_> = index.all_of(found).collect();
    let is_known = |range: Range<usize>| {
        all.binary_search_by_key(&range.start, |it| it.start)
            .is_ok_and(|at| all[at].range() == range)
    };
    if program.has_skips() {
        Err("part of the program could not be read, and may use the name".to_owned())
    } else if all.iter().all(|it| it.role == Role::Use) || program.is_predefined(name) {
        Err(format!(
            "`{name}` is defined by the build, the assembler or a macro's pasting"
        ))
    } else if program.is_pasted(name, found.space == Space::Macro, is_known) {
        Err(format!(
            "a macro makes or passes on `{name}` in a way that a rename cannot follow"
        ))
    } else {
        Ok(found)
    }
}
