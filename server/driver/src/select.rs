//! Which files hold AMDGPU assembly, and so are checked.

use std::borrow::Cow;
use std::fmt;
use std::io::Read;
use std::path::Path;

use crate::analysis::{Analysis, Caches, Environment, Subject};
use crate::dialect::{self, Dialect};
use crate::encoding;
use crate::fs::FileSystem;
use crate::included_names::IncludedNames;
use crate::language::{Host, is_assembly_file, is_include_file};

const LISTING_EXTENSIONS: [&str; 6] = ["lst", "dis", "disasm", "isa", "objdump", "txt"];
const LISTING_SAMPLE_BYTES: u64 = 1 << 20;

/// Why a file is not analysed, where the user should hear of it.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    NotText,
    OtherArchitecture,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Refusal::NotText => encoding::NUL_MESSAGE,
            Refusal::OtherArchitecture => "not AMDGPU assembly",
        })
    }
}

/// Whether a file in a folder is worth reading. Include files are reached through their includers.
pub fn is_candidate(fs: &dyn FileSystem, path: &Path) -> bool {
    let is_assembly = is_assembly_file(path) && !is_include_file(path);
    if is_assembly || Host::of_path(path).is_some() {
        return fs.is_file(path);
    }
    is_listing(fs, path)
}

/// Many other files have a listing's extensions, so only one that plainly starts as a listing counts.
fn is_listing(fs: &dyn FileSystem, path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let has_extension = LISTING_EXTENSIONS
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it));
    if !has_extension || !fs.is_file(path) {
        return false;
    }
    let Ok(file) = fs.open(path) else {
        return false;
    };
    let mut start = Vec::new();
    file.take(LISTING_SAMPLE_BYTES)
        .read_to_end(&mut start)
        .is_ok_and(|_| gcnls_object::is_listing(&encoding::decode(start).text))
}

/// Analyses a file that the user has named, or else one that was found in a folder. Such a file
/// gives `None` if it has no AMDGPU assembly.
pub fn analyse(
    subject: &Subject,
    is_named: bool,
    env: Environment,
    caches: &mut Caches,
) -> Result<Option<Analysis>, Refusal> {
    // Without its NULs, UTF-16 that lacks a byte order mark shows what it is meant to hold.
    let has_nul = encoding::has_nul(&subject.text);
    let mut visible = Cow::Borrowed(&*subject.text);
    if has_nul {
        visible = visible.replace('\0', "").into();
    }
    let mut needs_evidence = false;
    match subject.host {
        // A compiler passes over a stray NUL, so NULs matter only if they hide the statements.
        Some(host) => {
            let has_asm = |text| !host.read(text, &[], &[]).is_empty();
            if has_nul && !has_asm(&subject.text) && has_asm(&visible) {
                return Err(Refusal::NotText);
            }
        }
        None => {
            match dialect::of(&visible) {
                Dialect::Amdgpu => {}
                Dialect::Foreign if is_named => return Err(Refusal::OtherArchitecture),
                Dialect::Foreign => return Ok(None),
                Dialect::Unclear if is_named => {}
                Dialect::Unclear if IncludedNames::read(&visible).is_empty() => return Ok(None),
                // A file may hold only settings, and include the code that they are for.
                Dialect::Unclear => needs_evidence = true,
            }
            if has_nul {
                return Err(Refusal::NotText);
            }
        }
    }
    let analysis = Analysis::new(subject, env, caches);
    let is_ours = match analysis.inline() {
        Some(inline) => is_named || inline.has_amdgpu,
        None => !needs_evidence || includes_amdgpu(&analysis) || analysis.config_error.is_some(),
    };
    Ok(is_ours.then_some(analysis))
}

fn includes_amdgpu(analysis: &Analysis) -> bool {
    let mut sources = analysis.sources.all().iter();
    sources.any(|it| dialect::of(it.text.as_str()) == Dialect::Amdgpu)
}
