//! Metadata as an object file holds it: MessagePack in a note.

use std::collections::BTreeMap;

use bytestring::ByteString;
use gcnls_syntax::Span;
use rmpv::Value;

use super::schema::{Need, Section, Shape};
use super::value::{Content, Node, Pair, Scalar, Tag, Type, leading_integer};
use super::yaml;
use crate::note;

/// Only the text is kept, as most assemblies never write an object.
#[derive(Debug, Default)]
pub struct Notes {
    hsa: Vec<Block>,
    pal: Option<Block>,
    pal_registers: BTreeMap<u32, u32>,
}

#[derive(Debug)]
struct Block {
    text: ByteString,
    body: Span,
}

impl Notes {
    pub(super) fn add_block(&mut self, text: ByteString, body: Span, is_pal: bool) {
        match is_pal {
            true => self.pal = Some(Block { text, body }),
            false => self.hsa.push(Block { text, body }),
        }
    }

    pub(super) fn add_pal_pairs(&mut self, pairs: &[[u32; 2]]) {
        for &[register, value] in pairs {
            *self.pal_registers.entry(register).or_default() |= value;
        }
    }

    /// The entries of `.note`. `None` if a block has a value that gcnls cannot pack.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        for block in &self.hsa {
            bytes.extend(entry(&block.value(Some(Section::HSA))?)?);
        }
        if let Some(block) = &self.pal {
            let mut root = block.value(None)?;
            number_pal_registers(&mut root)?;
            bytes.extend(entry(&root)?);
        } else if !self.pal_registers.is_empty() {
            let words = self
                .pal_registers
                .iter()
                .flat_map(|(register, value)| [register, value]);
            let contents = Vec::from_iter(words.flat_map(|it| it.to_le_bytes()));
            bytes.extend(note::entry(b"AMD", note::NT_AMD_PAL_METADATA, &contents));
        }
        Some(bytes)
    }
}

fn entry(root: &Value) -> Option<Vec<u8>> {
    let mut packed = Vec::new();
    rmpv::encode::write_value(&mut packed, root).ok()?;
    Some(note::entry(b"AMDGPU", note::NT_AMDGPU_METADATA, &packed))
}

impl Block {
    fn value(&self, keys: Option<Section>) -> Option<Value> {
        let root = yaml::read(&self.text, self.body, &mut 0).ok()??;
        value(&root, keys.map(Shape::Map))
    }
}

/// `shape` is what the schema asks of it, or of its items.
fn value(node: &Node, shape: Option<Shape>) -> Option<Value> {
    match &node.content {
        Content::Scalar(own) => {
            let wants_other = matches!(shape, Some(Shape::Integer | Shape::Boolean));
            scalar(own, !wants_other)
        }
        Content::List(items) => {
            let items: Option<Vec<_>> = items.iter().map(|it| value(it, shape)).collect();
            items.map(Value::Array)
        }
        Content::Map(pairs) => {
            let entries: Option<Vec<_>> = pairs.iter().map(|it| pair(it, shape)).collect();
            entries.map(sorted_map)
        }
    }
}

fn pair(pair: &Pair, map: Option<Shape>) -> Option<(Value, Value)> {
    let shape = match map {
        Some(Shape::Map(keys)) => keys
            .find(&pair.key)
            .filter(|it| it.need != Need::Unchecked)
            .map(|it| it.shape),
        _ => None,
    };
    let key = Scalar {
        text: pair.key.clone(),
        tag: Tag::None,
    };
    Some((scalar(&key, false)?, value(&pair.value, shape)?))
}

fn scalar(scalar: &Scalar, wants_string: bool) -> Option<Value> {
    Some(match scalar.as_type(wants_string) {
        Type::Integer(number @ 0..) => u64::try_from(number).ok()?.into(),
        Type::Integer(number) => i64::try_from(number).ok()?.into(),
        Type::Boolean => (scalar.text == "true").into(),
        Type::Float if scalar.text.is_empty() => float(0.0),
        Type::Float => float(scalar.text.trim_ascii_start().parse().ok()?),
        Type::String => scalar.text.as_str().into(),
        Type::Nil => Value::Nil,
    })
}

/// llvm-mc rounds to 32 bits whatever lies in their normal range.
fn float(number: f64) -> Value {
    let normal = f64::from(f32::MIN_POSITIVE)..=f64::from(f32::MAX);
    match normal.contains(&number.abs()) {
        true => Value::F32(number as f32),
        false => Value::F64(number),
    }
}

/// llvm-mc orders the keys by their type, and then by their value.
fn sorted_map(mut entries: Vec<(Value, Value)>) -> Value {
    entries.sort_by_cached_key(|(key, _)| match key {
        Value::Integer(number) => (0, number.as_u64(), number.as_i64(), String::new()),
        Value::Boolean(truth) => (1, Some(u64::from(*truth)), None, String::new()),
        Value::String(text) => (3, None, None, text.as_str().unwrap_or_default().to_owned()),
        _ => (2, None, None, String::new()),
    });
    Value::Map(entries)
}

/// A key such as `0x2e12 (COMPUTE_PGM_RSRC1)` becomes its number. llvm-mc adds the map if it is missing.
fn number_pal_registers(root: &mut Value) -> Option<()> {
    let Value::Array(pipelines) = member(root, "amdpal.pipelines", Value::Array(Vec::new()))?
    else {
        return None;
    };
    if pipelines.is_empty() {
        pipelines.push(Value::Map(Vec::new()));
    }
    let registers = member(&mut pipelines[0], ".registers", Value::Map(Vec::new()))?;
    let mut entries = registers.as_map().cloned().unwrap_or_default();
    for (key, _) in &mut entries {
        if let Some((number, _)) = key.as_str().and_then(leading_integer) {
            *key = number.into();
        }
    }
    *registers = sorted_map(entries);
    Some(())
}

/// Adds `default` if the map lacks the key.
fn member<'v>(map: &'v mut Value, key: &str, default: Value) -> Option<&'v mut Value> {
    let mut entries = map.as_map()?.clone();
    let is_wanted = |(known, _): &(Value, Value)| known.as_str() == Some(key);
    if !entries.iter().any(is_wanted) {
        entries.push((key.into(), default));
        *map = sorted_map(entries);
    }
    let Value::Map(entries) = map else {
        return None;
    };
    let found = entries.iter_mut().find(|it| is_wanted(it));
    found.map(|(_, value)| value)
}
