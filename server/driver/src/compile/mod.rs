//! The compile stage: which sources to compile for a host file, how, and what came of it.

mod flags;
mod includers;
mod job;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gcnls_inline::cpp::Language;
use gcnls_isa::Target;
use gcnls_object::Options;

use crate::compiled::{Compiled, Output};
use crate::config::Configuration;
use crate::headers::Search;
use crate::language::is_header;
use crate::{Environment, Host};
pub use job::Job;

/// A header is compiled through at most this many sources.
const MAX_INCLUDERS: usize = 3;

pub trait Compiler {
    fn run(&self, job: &Job) -> Result<Output, Stop>;
}

/// Why a compiler gave no output.
#[derive(Clone, Debug)]
pub enum Stop {
    NoCompiler(String),
    Cancelled,
    /// It could not start, crashed or passed a limit.
    Failed(String),
}

/// Why a file is not compiled.
#[derive(Clone, Debug)]
pub enum Skip {
    /// It is no source for a GPU, or has no asm in it or in its own headers.
    Irrelevant,
    Because(String),
}

/// The sources whose compilation shows a file's asm: itself, or for a header some that may include it.
/// With `needs_asm`, a file with none is passed over.
pub fn sources_for(path: &Path, needs_asm: bool, env: Environment) -> Result<Vec<PathBuf>, Skip> {
    let Some(host @ (Host::C(_) | Host::LlvmIr)) = Host::of_path(path) else {
        return Err(Skip::Irrelevant);
    };
    let real = env.workspace.fs().identity(path);
    let config = configuration(path, env);
    let has_asm = |_: &Path, text: &str| {
        host.read(text, &[], &[])
            .iter()
            .any(|it| it.is_amdgpu(text))
    };
    let has_command = !config.invocations().is_empty() && !config.is_build_inferred();
    if is_header(path) && !has_command {
        let text = env.workspace.files.read(&real, env.dependencies);
        if needs_asm && !text.is_ok_and(|it| has_asm(path, &it.text)) {
            return Err(Skip::Irrelevant);
        }
        let found = includers::of(&real, &config, MAX_INCLUDERS, env);
        let reason = "no source was found that includes this header";
        return (!found.is_empty())
            .then_some(found)
            .ok_or(Skip::Because(reason.to_owned()));
    }
    if needs_asm && !search(&config, env).reaches(&real, &mut HashSet::new(), has_asm) {
        return Err(Skip::Irrelevant);
    }
    Ok(vec![env.workspace.fs().real_path(path)])
}

/// The jobs that compile a source for each of its processors.
pub fn jobs(source: &Path, env: Environment) -> Result<Vec<Job>, Skip> {
    let because = |reason: &dyn ToString| Skip::Because(reason.to_string());
    let host = Host::of_path(source).ok_or(Skip::Irrelevant)?;
    let bytes = env.workspace.fs().read(source).map_err(|it| because(&it))?;
    let text = crate::encoding::decode(bytes).text;
    let config = configuration(source, env);
    if config.is_broken() {
        return Err(because(&"`gcnls.toml` has an error"));
    }
    let options = Options {
        forced: env.context.options.clone(),
        fallback: config.fallback().settings,
        ..Options::default()
    };
    let mut targets = gcnls_inline::choose_targets(&text, &options).targets;
    if targets.is_empty() && host == Host::LlvmIr {
        let named = text.split("\"target-cpu\"=\"").nth(1);
        targets.extend(named.and_then(|it| it.split('"').next()?.parse::<Target>().ok()));
    }
    if targets.is_empty() {
        return Err(because(&"the processor is not known"));
    }
    let is_cuda = host == Host::C(Language::Cuda) && config.invocations().is_empty();
    if is_cuda && !text.contains("hip") && !text.contains("amdgcn") {
        return Err(Skip::Irrelevant);
    }
    let job = |target| Job::new(source, target, &config, env).map_err(Skip::Because);
    targets.into_iter().map(job).collect()
}

/// Runs the jobs of one source, and keeps the result in the workspace for the analyses of its files.
pub fn run(jobs: &[Job], compiler: &dyn Compiler, env: Environment) -> Result<Arc<Compiled>, Stop> {
    let mut outputs = Vec::new();
    for job in jobs {
        let output = match compiler.run(job) {
            Err(Stop::Failed(reason)) => Output::of_failure(reason),
            other => other?,
        };
        outputs.push((job.target, output));
    }
    let job = jobs.first().ok_or(Stop::Cancelled)?;
    let _span = tracing::debug_span!("compiled code", source = ?job.source).entered();
    let defines = configuration(&job.source, env).inputs.macros();
    let fs = env.workspace.fs();
    let compiled = Compiled::new(
        &job.source,
        &job.directory,
        &job.left_out,
        outputs,
        defines,
        fs,
    );
    Ok(env.workspace.compilations.insert(compiled))
}

fn configuration<'a>(path: &Path, env: Environment<'a>) -> Configuration<'a> {
    let mut config = env.configuration(Some(path));
    config.add_build(env.dependencies);
    config.add_setting(&env.context.settings);
    config
}

fn search<'a>(config: &'a Configuration, env: Environment<'a>) -> Search<'a> {
    Search {
        files: &env.workspace.files,
        folders: &config.inputs.search,
        dependencies: env.dependencies,
    }
}
