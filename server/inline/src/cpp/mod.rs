//! Finds the asm statements of C, C++, HIP, CUDA and OpenCL source.
//!
//! There is no parse tree. One pass follows the directives, and a second keeps track of brackets
//! and declarations, so a fault in the file costs at most the types near it. Included files are
//! read for their definitions, as far as they are at hand. Whatever others could change is unknown.

mod asm;
mod builds;
mod condition;
mod declaration;
mod expand;
mod expression;
mod functions;
mod grammar;
mod literal;
mod preprocess;
mod scan;
mod scope;
#[cfg(test)]
mod tests;
mod types;

use bytestring::ByteString;

use crate::AsmStatement;

pub use functions::separate_functions;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// C, C++ or a header, which may be built for any machine.
    #[default]
    Cpp,
    Cuda,
    /// Device code is built for AMD GPUs alone.
    Hip,
    OpenCl,
}

impl Language {
    pub fn from_extension(extension: &str) -> Option<Language> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "hxx" | "h++" | "inl"
            | "ipp" | "tpp" => Language::Cpp,
            "cu" | "cuh" => Language::Cuda,
            "hip" => Language::Hip,
            "cl" | "clcpp" | "ocl" => Language::OpenCl,
            _ => return None,
        })
    }
}

/// What is known of a file apart from its text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context<'a> {
    pub language: Language,
    /// Macros from the command line, with their values.
    pub defines: &'a [(String, String)],
    /// The file itself, then the headers that are at hand. Empty if there are none.
    pub headers: &'a [Header],
}

#[derive(Debug)]
pub struct Header {
    pub text: ByteString,
    /// The names that it includes, each with the index of that header.
    pub includes: Vec<(String, usize)>,
}

impl From<Language> for Context<'_> {
    fn from(language: Language) -> Self {
        Context {
            language,
            defines: &[],
            headers: &[],
        }
    }
}

/// The statements that a build for an AMD GPU may see, in order, half-typed ones included.
///
/// A statement whose text depends on the processor comes once for each text, with the same range.
pub fn read<'a>(source: &str, context: impl Into<Context<'a>>) -> Vec<AsmStatement> {
    if !source.contains("asm") {
        return Vec::new();
    }
    let file = preprocess::File::new(source, context.into());
    let mut statements = scan::statements(&file);
    statements.sort_by_key(|statement| statement.range.start);
    statements
}
