//! One source, assembled under its configuration. The command line and the server share this.

use std::path::Path;

use gcnls_asm::program::{self, Options, Program, TargetSettings, TargetSource};

use crate::config::{ConfigFiles, Fallback, Mistake, Source};
use crate::text::Text;

/// What the command line or the editor says, for every file.
#[derive(Default)]
pub struct Context {
    pub options: TargetSettings,
    pub symbols: Vec<(String, i64)>,
    pub settings: TargetSettings,
    pub settings_mistake: Option<Mistake>,
}

pub struct Analysis {
    pub text: Text,
    pub program: Program,
    /// Where the processors were named.
    pub source: Source,
    /// Configuration that could not be used. No weaker source stands in for it, since that could
    /// bring errors for a processor that the user never meant.
    pub mistake: Option<Mistake>,
}

impl Analysis {
    pub fn new(
        text: String,
        path: Option<&Path>,
        context: &Context,
        config: &ConfigFiles,
    ) -> Analysis {
        let mut fallback = Fallback::default();
        let project_mistake =
            path.and_then(|path| config.fill_from_project(path, &mut fallback).err());
        let mut build_mistake = None;
        if project_mistake.is_none() {
            build_mistake = path.and_then(|path| config.fill_from_build(path, &mut fallback).err());
            if build_mistake.is_none() {
                fallback.fill(Source::Setting, &context.settings);
            }
        }
        let options = Options {
            forced: context.options.clone(),
            fallback: fallback.settings,
            defines: context.symbols.clone(),
        };
        let program = program::assemble(&text, &options);
        let source = match program.choice.source {
            TargetSource::Forced => Source::Option,
            TargetSource::Comment => Source::Comment,
            TargetSource::Directive => Source::Directive,
            TargetSource::Fallback => fallback.source,
            TargetSource::None => Source::None,
        };
        // compile_commands.json is another tool's file, so it is in the way only when it is needed.
        let build_mistake = build_mistake.filter(|_| source == Source::None);
        let mistake = project_mistake
            .or(build_mistake)
            .or_else(|| context.settings_mistake.clone());
        Analysis {
            text: Text::new(text),
            program,
            source,
            mistake,
        }
    }

    /// The ids of the processors that were named, each once.
    pub fn target_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for name in self.program.choice.targets.iter().map(ToString::to_string) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}
