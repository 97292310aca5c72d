//! `gcnls disasm`.

use std::io::{self, Read};
use std::path::Path;

use gcnls_disasm::{Choice, Listing, MAX_FILE_BYTES, Options, Record};
use gcnls_isa::Target;
use serde::Serialize;

use super::args::{DisasmOptions, Format};
use super::terminal::{Output, complain};
use super::{Outcome, Status, input, json};
use crate::config::parse_wave;

pub fn run(path: &Path, given: &DisasmOptions, output: &mut Output) -> Outcome {
    let target = given
        .target
        .as_deref()
        .map(str::parse::<Target>)
        .transpose();
    let mut options = Options {
        target: target.map_err(|error| error.to_string())?,
        wave: given.wave.as_deref().map(parse_wave).transpose()?,
        keeps_numbers: given.no_labels,
        shows_words: given.words,
    };
    let name = input::name(path);
    let about_file = |error| format!("{name}: {error}");
    let bytes = read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let choice = Choice {
        target: options.target,
        entry: given.entry,
    };
    let code = gcnls_disasm::load(&bytes, choice).map_err(about_file)?;
    let image = code.image().map_err(about_file)?;
    let mut listing = Listing::new(&image, options).map_err(about_file)?;
    if let Some(features) = &given.mattr {
        let plain = listing.target();
        let changed = plain.with_features(features).map_err(|it| it.to_string())?;
        options.wave = options
            .wave
            .or((changed.wave != plain.wave).then_some(changed.wave));
        options.target = Some(changed);
        listing = Listing::new(&image, options).map_err(about_file)?;
    }

    let (own, used) = (image.header.as_ref(), listing.target().processor);
    if let Some(Ok(own)) = own.map(|header| &header.target)
        && own.processor != used
    {
        complain(format!("{name} is for {own}, but is read as {used}"));
    }
    match given.format {
        Format::Human => listing.write_source(&mut |piece| output.text(piece)),
        Format::Json => listing.for_each_record(&mut |it| output.line(record(&it))),
    }
    Ok(Status::Clean)
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (limit, mut bytes) = (MAX_FILE_BYTES as u64, Vec::new());
    let too_large = || io::Error::other(gcnls_disasm::too_large());
    if input::is_stdin(path) {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        let file = crate::files::open_named(path)?;
        let size = file.metadata()?.len();
        if size > limit {
            return Err(too_large());
        }
        bytes.try_reserve_exact(size as usize)?;
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    (bytes.len() <= MAX_FILE_BYTES)
        .then_some(bytes)
        .ok_or_else(too_large)
}

#[derive(Serialize)]
struct InstructionRecord<'a> {
    offset: usize,
    bytes: String,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    section: Option<&'a str>,
}

fn record(line: &Record) -> String {
    let digits = line.bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    json::record(&InstructionRecord {
        offset: line.offset,
        bytes: digits
            .flat_map(|it| char::from_digit(it.into(), 16))
            .collect(),
        text: line.text,
        label: line.label,
        note: line.note,
        section: Some(line.section).filter(|name| *name != ".text"),
    })
}
