//! Has llvm-tblgen read the TableGen export, and compares its records with the JSON export.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use gcnls_isa::{Processor, Target};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::binary::Binary;
use crate::llvm;

#[derive(clap::Args)]
pub struct Arguments {
    /// The processors; by default one of each architecture.
    processors: Vec<String>,
    #[command(flatten)]
    binary: Binary,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let gcnls = arguments.binary.path()?;
    let mut names = arguments.processors;
    if names.is_empty() {
        let representatives = Target::representatives().iter();
        let mut all: Vec<&Processor> = representatives.map(|it| it.processor).collect();
        all.sort_by_key(|it| it.architecture());
        all.dedup_by_key(|it| it.architecture());
        names.extend(all.iter().map(|it| it.name().to_owned()));
    }
    names.par_iter().try_for_each(|name| {
        let count = compare(&gcnls, name).with_context(|| format!("the export of {name}"))?;
        println!("{name}: {count} instructions agree");
        Ok(())
    })
}

fn compare(gcnls: &Path, processor: &str) -> Result<usize> {
    let export = |format| {
        llvm::output(Command::new(gcnls).args(["isa", "--target", processor, "--format", format]))
    };
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, export("tablegen")?)?;
    let dump = llvm::output(
        llvm::tool("llvm-tblgen")
            .arg("--dump-json")
            .arg(file.path()),
    )?;
    let records: Value = serde_json::from_str(&dump)?;

    let lines = export("json")?;
    for line in lines.lines() {
        let expected: Value = serde_json::from_str(line)?;
        let name = expected["name"].as_str().context("a record has no name")?;
        let reference = json!({ "def": name.to_ascii_uppercase() });
        agree(&expected, &reference, &records).with_context(|| name.to_owned())?;
    }
    let count = lines.lines().count();
    let defined = records["!instanceof"]["Instruction"].as_array();
    ensure!(
        count > 0 && defined.map(Vec::len) == Some(count),
        "the two exports do not have the same instructions"
    );
    Ok(count)
}

fn agree(expected: &Value, found: &Value, records: &Value) -> Result<()> {
    match (expected, found) {
        (Value::Object(fields), _) => {
            let record = &records[found["def"].as_str().context("no record")?];
            fields.iter().try_for_each(|(name, value)| {
                let own = record.get(name).context("no such field");
                own.and_then(|own| agree(value, own, records))
                    .with_context(|| name.clone())
            })
        }
        (Value::Array(items), Value::Array(own)) if items.len() == own.len() => {
            (items.iter().zip(own)).try_for_each(|(item, own)| agree(item, own, records))
        }
        (Value::Array(_), Value::Object(_)) if tree(found, &Value::Null)?["args"] == *expected => {
            Ok(())
        }
        (Value::Bool(bit), _) if *found == u8::from(*bit) => Ok(()),
        _ if expected == found => Ok(()),
        _ => bail!("JSON has {expected}, TableGen {found}"),
    }
}

/// A dag, or an argument with its `$name`, as the JSON export writes it.
fn tree(node: &Value, name: &Value) -> Result<Value> {
    let operator = node["operator"]["def"].as_str();
    Ok(match operator.and_then(|it| it.strip_prefix("op_")) {
        Some("float") => {
            let digits = node["args"][0][0].as_str().context("no digits")?;
            json!({ "float": serde_json::from_str::<Value>(digits)? })
        }
        Some(operator) => {
            let arguments = node["args"].as_array().context("no arguments")?.iter();
            let arguments = arguments.map(|it| tree(&it[0], &it[1]));
            json!({ "op": operator, "args": arguments.collect::<Result<Vec<_>>>()? })
        }
        None if node.is_number() => json!({ "integer": node }),
        None => json!({ "operand": name, "type": node["def"] }),
    })
}
