//! A source or a code object named on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytestring::ByteString;
use gcnls_diagnostics::Code;
use gcnls_disasm::{HEAD_BYTES, is_container};
use gcnls_driver::encoding::{self, Decoded};
use gcnls_driver::{
    Analysis, Caches, Context, Dependencies, Environment, Failure, SourceText, Subject, Workspace,
    fs, machine_code,
};
use gcnls_object::Program;

use super::terminal::complain;
use crate::disk::DISK;

const STDIN: &str = "<stdin>";

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name(path: &Path) -> String {
    if is_stdin(path) {
        STDIN.to_owned()
    } else {
        path.display().to_string()
    }
}

pub fn name_of(source: &SourceText) -> String {
    if source.path.as_os_str().is_empty() {
        STDIN.to_owned()
    } else {
        source.path.display().to_string()
    }
}

/// The source's name as a repository has it: with `/`, and no `./` in front.
pub fn portable_name_of(source: &SourceText) -> String {
    portable(&name_of(source))
}

pub fn portable(name: &str) -> String {
    let name = name.replace(std::path::MAIN_SEPARATOR, "/");
    name.trim_start_matches("./").to_owned()
}

pub fn read(path: &Path) -> Result<Decoded, String> {
    let bytes = open(path).and_then(|(reader, size)| read_source(reader, size));
    let bytes = bytes.map_err(|error| format!("cannot read {}: {error}", name(path)))?;
    Ok(encoding::decode(bytes))
}

/// `size` is 0 if it is not known.
pub fn read_source(reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    read_at_most(reader, size, fs::MAX_BYTES)?.ok_or_else(fs::too_large)
}

/// As `read_source`, for machine code.
pub fn read_binary(reader: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let bytes = read_at_most(reader, size, gcnls_disasm::MAX_FILE_BYTES)?;
    bytes.ok_or_else(|| io::Error::other(gcnls_disasm::too_large()))
}

/// `None` if there are more than `limit` bytes.
fn read_at_most(reader: impl Read, size: u64, limit: usize) -> io::Result<Option<Vec<u8>>> {
    if size > limit as u64 {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

pub enum Input {
    Text(ByteString),
    /// An ELF file or an offload bundle.
    Binary(Vec<u8>),
}

/// The content decides, not the name.
pub fn read_any(path: &Path) -> Result<Input, String> {
    let read = || {
        let (mut reader, size) = open(path)?;
        let mut start = Vec::new();
        reader
            .by_ref()
            .take(HEAD_BYTES as u64)
            .read_to_end(&mut start)?;
        let whole = start.as_slice().chain(reader);
        if is_container(&start) {
            return read_binary(whole, size).map(Input::Binary);
        }
        Ok(Input::Text(
            encoding::decode(read_source(whole, size)?).text,
        ))
    };
    read().map_err(|error| format!("cannot read {}: {error}", name(path)))
}

/// Opens a path or standard input, and gives its size, or 0 for a stream.
pub fn open(path: &Path) -> io::Result<(Box<dyn Read>, u64)> {
    if is_stdin(path) {
        return Ok((Box::new(io::stdin()), 0));
    }
    // A stream that the shell hands over, as for `<(command)`, is read like standard input.
    let streams = ["/dev/stdin", "/dev/fd", "/proc/self/fd"];
    if path.is_dir() || !streams.iter().any(|it| path.starts_with(it)) {
        DISK.regular_length(path)?;
    }
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    Ok((Box::new(file), size))
}

/// Analyses the text that `gcnls disasm` prints for it.
pub fn analyse_binary(
    path: &Path,
    bytes: &[u8],
    context: &Context,
    workspace: &Workspace,
) -> Result<Analysis, Failure> {
    let name = name(path);
    let disassembly = machine_code::disassemble(bytes, &context.options).map_err(|mut error| {
        // Only `disasm` has that option.
        if error.contains("--entry") {
            error += "; pipe `gcnls disasm --entry N` into this command";
        }
        Failure::new(format!("{name}: {error}"))
    })?;
    if let Some(remark) = disassembly.mismatch {
        complain(format!("{name} {remark}"));
    }
    let env = Environment {
        context,
        workspace,
        dependencies: &Dependencies::default(),
    };
    let path = (!is_stdin(path)).then_some(path);
    let analysis = machine_code::analyse(path, disassembly.text, env);
    require_valid_configuration(analysis, &Context::default())
}

pub fn subject(path: &Path, text: ByteString) -> Subject {
    let mut subject = Subject::of_file(path, text);
    if is_stdin(path) {
        subject.path = None;
    }
    subject
}

/// Analyses a text as the assembler's main file.
pub fn assemble(
    path: &Path,
    text: ByteString,
    context: &Context,
    workspace: &Workspace,
) -> Result<Analysis, Failure> {
    encoding::require_text(&text)
        .map_err(|cause| Failure::new(format!("{}: {cause}", name(path))))?;
    let env = Environment {
        context,
        workspace,
        dependencies: &Dependencies::default(),
    };
    let mut caches = Caches::default();
    let analysis = Analysis::of_main(&subject(path, text), env, &mut caches);
    // A listing is the last thing that the process does.
    if context.is_listing {
        std::mem::forget(caches);
    }
    require_valid_configuration(analysis, context)
}

pub fn require_valid_configuration(
    mut analysis: Analysis,
    context: &Context,
) -> Result<Analysis, Failure> {
    if analysis.program().is_some() && !analysis.is_preprocessed {
        refuse_macros(context).map_err(Failure::new)?;
    }
    match analysis.config_error.take() {
        Some(error) => Err(error),
        None => Ok(analysis),
    }
}

/// The program, for a command that takes assembly for exactly one processor.
pub fn require_one_processor<'a>(
    command: &str,
    name: &str,
    analysis: &'a Analysis,
) -> Result<&'a Program, String> {
    let program = analysis
        .program()
        .ok_or_else(|| format!("{name}: {command} takes an assembly file"))?;
    match program.choice.targets.len() {
        0 => Err(why_no_processor(name, analysis)),
        1 => Ok(program),
        _ => Err(format!(
            "{name}: {command} needs one processor; choose with --target among {}",
            analysis.target_names().join(", ")
        )),
    }
}

/// The file may have named one wrongly.
fn why_no_processor(name: &str, analysis: &Analysis) -> String {
    let mut diagnostics = analysis.content.diagnostics().iter();
    match diagnostics.find(|it| it.rule.code == Code::InvalidTarget) {
        Some(wrong) => {
            let source = analysis.sources.at(wrong.range.start);
            let line = source.text.line_at(source.local(&wrong.range).start) + 1;
            format!("{}:{line}: {}", name_of(source), wrong.message)
        }
        None => format!("{name}: the processor is not known; give one, as in `--target gfx942`"),
    }
}

/// Refuses a `-D` whose value is no integer, for a source that no preprocessor reads.
pub fn refuse_macros(context: &Context) -> Result<(), String> {
    let Some(define) = (context.inputs.defines.iter()).find(|it| it.integer().is_none()) else {
        return Ok(());
    };
    let value = define.value.as_ref().map(|value| format!("={value}"));
    Err(format!(
        "-D takes a name and an integer, such as TILE=16, not `{}{}`; only .S and C files take text",
        define.name,
        value.unwrap_or_default()
    ))
}
