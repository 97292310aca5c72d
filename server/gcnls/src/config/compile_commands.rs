//! What the build says, in `compile_commands.json`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gcnls_asm::program::TargetSettings;
use gcnls_isa::{Target, Wave};
use serde::Deserialize;

use super::{Inputs, Mistake, build_flags};
use crate::files::{self, real_path};
use crate::host::Host;

/// Where to look in each folder above a source file.
pub const LOCATIONS: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];

const MAX_MEBIBYTES: usize = 512;

pub struct CompileCommands {
    choices: HashMap<PathBuf, TargetSettings>,
    /// Of assembly files. Two builds' definitions may contradict each other, so the first counts.
    inputs: HashMap<PathBuf, Inputs>,
}

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    #[serde(default)]
    command: String,
}

impl CompileCommands {
    pub fn load(path: &Path) -> Result<CompileCommands, Mistake> {
        let entries = read_entries(path).map_err(|error| Mistake::in_file(path, error))?;
        let mut choices = HashMap::<PathBuf, TargetSettings>::new();
        let mut inputs = HashMap::new();
        for entry in entries {
            let arguments = entry.arguments.or_else(|| shlex::split(&entry.command));
            let arguments = arguments.unwrap_or_default();
            let directory = path.with_file_name("").join(entry.directory);
            let source = || real_path(&directory.join(&entry.file));
            if Host::of_path(&entry.file).is_none() {
                let read = || build_flags::read(&arguments, &directory);
                inputs.entry(source()).or_insert_with(read);
            }
            let found = read_arguments(&arguments);
            if found.targets.is_empty() {
                continue;
            }
            choices
                .entry(source())
                .and_modify(|known| merge(known, &found))
                .or_insert(found);
        }
        Ok(CompileCommands { choices, inputs })
    }

    pub fn inputs(&self, source: &Path) -> Option<&Inputs> {
        self.inputs.get(source)
    }

    pub fn choice(&self, source: &Path) -> Option<&TargetSettings> {
        self.choices.get(source)
    }

    /// The build does not say who includes a header. The likeliest are the sources nearest to it,
    /// a namesake first, and only the targets that they all have are safe to check it for.
    pub fn choice_for_header(&self, header: &Path) -> Option<TargetSettings> {
        let nearness = |source: &Path| {
            let folders = source.components().zip(header.components());
            let shared = folders.take_while(|(a, b)| a == b).count();
            (shared, source.file_stem() == header.file_stem())
        };
        let best = self.choices.keys().map(|source| nearness(source)).max()?;
        let mut nearest: Vec<_> = self
            .choices
            .iter()
            .filter(|(source, _)| nearness(source) == best)
            .collect();
        nearest.sort_by_key(|(source, _)| *source);
        let mut targets = nearest.first()?.1.targets.clone();
        targets.retain(|target| nearest.iter().all(|(_, it)| it.targets.contains(target)));
        let mut choice = nearest.first()?.1.clone();
        nearest
            .iter()
            .for_each(|(_, other)| merge(&mut choice, other));
        (!targets.is_empty()).then_some(TargetSettings { targets, ..choice })
    }
}

fn read_entries(path: &Path) -> std::io::Result<Vec<Entry>> {
    let bytes = files::read_up_to(path, MAX_MEBIBYTES)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(serde_json::from_str(&text)?)
}

/// A file that is built several times has to suit every build. Where their wave sizes or features
/// differ, each target keeps its own.
fn merge(known: &mut TargetSettings, found: &TargetSettings) {
    known.targets.extend(&found.targets);
    known.wave.take_if(|wave| Some(*wave) != found.wave);
    known
        .features
        .take_if(|features| Some(&*features) != found.features.as_ref());
}

/// Processors and features that gcnls does not know belong to other compilers, and are left out.
fn read_arguments(arguments: &[String]) -> TargetSettings {
    let mut choice = TargetSettings::default();
    let mut features = Vec::new();
    for (at, argument) in arguments.iter().enumerate() {
        let mut rest = arguments.iter().skip(at + 1).map(String::as_str);
        let next = rest.find(|it| *it != "-Xclang").unwrap_or_default();
        let (flag, value) = argument.split_once('=').unwrap_or((argument, next));
        match flag
            .trim_start_matches("-Wa,")
            .strip_prefix('-')
            .map(|it| it.trim_start_matches('-'))
        {
            Some("offload-arch" | "amdgpu-target" | "mcpu") => {
                choice
                    .targets
                    .extend(value.split(',').filter_map(|it| it.parse::<Target>().ok()));
            }
            Some("mwavefrontsize64") => choice.wave = Some(Wave::W64),
            Some("mno-wavefrontsize64") => choice.wave = Some(Wave::W32),
            Some("mattr" | "target-feature") => features.extend(value.split(',')),
            _ => {}
        }
    }
    features.retain(|feature| {
        choice
            .targets
            .iter()
            .any(|it| it.with_features(feature).is_ok())
    });
    choice.features = (!features.is_empty()).then(|| features.join(","));
    for target in &mut choice.targets {
        *target = features.iter().fold(*target, |it, feature| {
            it.with_features(feature).unwrap_or(it)
        });
        *target = choice
            .wave
            .and_then(|wave| target.with_wave(wave).ok())
            .unwrap_or(*target);
    }
    choice
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(command: &str) -> TargetSettings {
        read_arguments(&shlex::split(command).unwrap())
    }

    fn processors(command: &str) -> Vec<&'static str> {
        read(command)
            .targets
            .iter()
            .map(|target| target.processor.name())
            .collect()
    }

    #[test]
    fn every_spelling_of_the_processor_is_read() {
        let hip = "hipcc --offload-arch=gfx90a,gfx942:xnack- --offload-arch=gfx1100";
        assert_eq!(processors(hip), ["gfx90a", "gfx942", "gfx1100"]);
        assert_eq!(processors("clang -mcpu=gfx900"), ["gfx900"]);
        assert_eq!(processors("llvm-mc --mcpu gfx1030"), ["gfx1030"]);
    }

    #[test]
    fn a_feature_is_read_through_xclang() {
        let choice = read("clang -mcpu=gfx1100 -Xclang -target-feature -Xclang +wavefrontsize64");
        assert_eq!(choice.targets[0].wave, Wave::W64);
    }

    #[test]
    fn other_compilers_options_are_left_out() {
        assert!(processors("cc -mcpu=cortex-a53 --offload-arch=sm_80 mcpu=gfx900").is_empty());
        let choice = read("llvm-mc -mcpu=gfx1100 -mattr=+no-such-thing,+real-true16");
        assert_eq!(choice.features.as_deref(), Some("+real-true16"));
    }

    #[test]
    fn each_build_of_a_file_keeps_its_wave_size() {
        let mut choice = read("clang -mcpu=gfx1030 -mwavefrontsize64");
        merge(&mut choice, &read("clang -mcpu=gfx1100"));
        let waves: Vec<_> = choice.targets.iter().map(|target| target.wave).collect();
        assert_eq!((choice.wave, waves), (None, vec![Wave::W64, Wave::W32]));
    }
}
