//! The metadata note, from MessagePack to the YAML of an `.amdgpu_metadata` block.

use std::fmt::Write;

use rmpv::ValueRef as Value;

/// Real metadata is five levels deep, and the reader counts some of them twice.
const MAX_DEPTH: usize = 32;

pub fn write(mut note: &[u8], out: &mut String) {
    let start = out.len();
    out.push_str("\n\t.amdgpu_metadata\n---");
    let value = rmpv::decode::read_value_ref_with_max_depth(&mut note, MAX_DEPTH).ok();
    let map = value.filter(|it| matches!(it, Value::Map(pairs) if !pairs.is_empty()));
    if map.and_then(|map| node(&map, 0, false, out)).is_some() {
        out.push_str("\n...\n\t.end_amdgpu_metadata\n");
    } else {
        out.truncate(start);
        out.push_str("\n\t; The metadata note is damaged, and is left out.\n");
    }
}

/// Follows a key's colon or, if `is_item`, a dash.
fn node(value: &Value, indent: usize, is_item: bool, out: &mut String) -> Option<()> {
    let start_entry = |at: usize, out: &mut String| match at {
        0 if is_item => out.push(' '),
        _ => {
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', indent));
        }
    };
    match value {
        Value::Map(pairs) if !pairs.is_empty() => {
            for (at, (key, value)) in pairs.iter().enumerate() {
                start_entry(at, out);
                match key {
                    Value::String(key) => string(key.as_str()?, "", out),
                    _ => scalar(key, out),
                }?;
                out.push(':');
                node(value, indent + 2, false, out)?;
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (at, item) in items.iter().enumerate() {
                start_entry(at, out);
                out.push('-');
                node(item, indent + 2, true, out)?;
            }
        }
        _ => {
            out.push(' ');
            scalar(value, out)?;
        }
    }
    Some(())
}

fn scalar(value: &Value, out: &mut String) -> Option<()> {
    match value {
        Value::String(text) => return string(text.as_str()?, "!str ", out),
        Value::Nil => out.write_str("!nil ''"),
        Value::Boolean(value) => write!(out, "{value}"),
        Value::Integer(value) => write!(out, "{value}"),
        Value::F32(value) => write!(out, "!float {value:?}"),
        Value::F64(value) => write!(out, "!float {value:?}"),
        Value::Array(items) if items.is_empty() => out.write_str("[]"),
        Value::Map(pairs) if pairs.is_empty() => out.write_str("{}"),
        _ => return None,
    }
    .ok()
}

/// To llvm-mc, quotes do not make a string of what looks like a number; the tag does.
fn string(text: &str, tag: &str, out: &mut String) -> Option<()> {
    let is_word = |word: &str| {
        text.get(..word.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(word))
    };
    let starts_as_name = (text.strip_prefix('.').unwrap_or(text))
        .starts_with(|it: char| it.is_ascii_alphabetic() || it == '_');
    let may_be_other = !starts_as_name
        || (text.len() <= 8
            && ["true", "false", "null", "inf", "nan"]
                .into_iter()
                .any(is_word));
    let is_plain = text
        .bytes()
        .all(|it| it.is_ascii_alphanumeric() || b"_.-".contains(&it));
    if is_plain && !may_be_other && !text.starts_with(".end_") {
        return out.write_str(text).ok();
    }
    out.extend([if may_be_other { tag } else { "" }, "\""]);
    for letter in text.chars() {
        match letter {
            '"' | '\\' => write!(out, "\\{letter}"),
            ' '..='~' => out.write_char(letter),
            _ if letter.is_alphanumeric() => out.write_char(letter),
            _ => write!(out, "\\U{:08x}", u32::from(letter)),
        }
        .ok()?;
    }
    out.write_char('"').ok()
}
