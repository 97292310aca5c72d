//! A whole source: for which targets it is read, and how often.

use std::sync::Arc;

use bytestring::ByteString;
use gcnls_expand::preprocess::preprocess;
use gcnls_expand::source::{Includes, NoFiles, Sources};
use gcnls_expand::symbols::{INVALID_EXPRESSION, Table};
use gcnls_expand::{Context, Expander, arms};
use gcnls_isa::Target;

use crate::builder::{Builder, Estimates};
use crate::instructions::COUNTERS;
use crate::listing::{self, Listing};
use crate::{
    Cache, Options, Program, TargetChoice, TargetSource, choose_targets, described_wave, dialect,
    merge, spare_sgpr,
};

/// A size that depends on later lines takes another reading, and may change other sizes in turn.
const MAX_READINGS: usize = 32;

/// With no files at hand: what an `.include` may define is unknown.
pub fn assemble(source: &str, options: &Options) -> Program {
    assemble_file(source, options, &NoFiles)
}

pub fn assemble_file(source: &str, options: &Options, includes: &dyn Includes) -> Program {
    reassemble(source.into(), options, includes, &mut Cache::default())
}

/// The cache makes it quicker, and changes nothing in the program.
pub fn reassemble(
    source: ByteString,
    options: &Options,
    includes: &dyn Includes,
    cache: &mut Cache,
) -> Program {
    let mut listing = Listing::read(&source);
    let source = listing.as_ref().map_or(source, |it| it.text.clone());
    let options = &*listing::options_for(listing.as_ref(), options);
    let mut choice = choose_targets(&source, options);
    let assumed = listing.as_mut().and_then(|it| it.settle(&mut choice));
    let mut job = Job {
        options,
        listing: listing.map(Arc::new),
        assumed,
        cache,
    };
    let mut sources = Sources::new(source.clone(), includes);
    let choice = follow_preprocessed_target(choice, &mut sources, options);
    let mut program = job.run_for_each_target(sources, &choice);
    let described = described_wave::follow(&program);
    if described.targets != choice.targets {
        program = job.run_for_each_target(Sources::new(source.clone(), includes), &described);
    }
    program.choice = described;
    spare_sgpr::offer_copies_of_m0(&mut program);
    let found = std::mem::take(&mut program.diagnostics);
    program.diagnostics = program.keep_certain(found, &|it| it.diagnostics.clone());
    program.diagnostics.extend_from_slice(&choice.diagnostics);
    program
        .diagnostics
        .sort_by_key(|diagnostic| diagnostic.range.start);
    if let Some(only) = dialect::recognise(&source, &program.diagnostics) {
        program.diagnostics = vec![only];
    }
    program
}

/// A text of its own, for one target of a choice that is already made.
pub(crate) fn assemble_for(
    source: &str,
    options: &Options,
    choice: &TargetChoice,
    target: Option<Target>,
    cache: &mut Cache,
) -> Program {
    let mut job = Job {
        options,
        listing: None,
        assumed: None,
        cache,
    };
    job.run(Sources::new(source.into(), &NoFiles), choice, target)
        .0
}

/// Follows an `.amdgcn_target` that only the preprocessor brings out.
fn follow_preprocessed_target(
    choice: TargetChoice,
    sources: &mut Sources,
    options: &Options,
) -> TargetChoice {
    if !matches!(choice.source, TargetSource::Fallback | TargetSource::None) {
        return choice;
    }
    let target = choice.targets.first().copied();
    let preprocessed = options
        .preprocessor()
        .map(|it| preprocess(sources, &it, target));
    match preprocessed.map(|it| choose_targets(&it.output.text, options)) {
        Some(named)
            if named.source == TargetSource::Directive
                && !choice.targets.starts_with(&named.targets) =>
        {
            TargetChoice {
                diagnostics: choice.diagnostics,
                ..named
            }
        }
        _ => choice,
    }
}

/// What all readings of a source share.
struct Job<'j> {
    options: &'j Options,
    listing: Option<Arc<Listing>>,
    /// Stands in if the choice has no target.
    assumed: Option<Target>,
    cache: &'j mut Cache,
}

impl Job<'_> {
    fn run_for_each_target(&mut self, sources: Sources, choice: &TargetChoice) -> Program {
        let target = choice.targets.first().copied().or(self.assumed);
        let (mut program, mut sources) = self.run(sources, choice, target);
        let [first, others @ ..] = &choice.targets[..] else {
            return program;
        };
        if others.is_empty() {
            return program;
        }
        let mut runs = vec![(*first, std::mem::take(&mut program.diagnostics))];
        for &target in others {
            let mut other;
            (other, sources) = self.run(sources, choice, Some(target));
            program.inactive = arms::intersection(&program.inactive, &other.inactive);
            runs.push((target, std::mem::take(&mut other.diagnostics)));
            program.for_other_targets.push(other);
        }
        program.files = sources.files;
        program.diagnostics = merge(runs.into_iter());
        program
    }

    /// Reads the source until its sizes hold. Gives `sources` back, for the next target.
    fn run<'a>(
        &mut self,
        mut sources: Sources<'a>,
        choice: &TargetChoice,
        target: Option<Target>,
    ) -> (Program, Sources<'a>) {
        let options = self.options;
        let preprocessed = options
            .preprocessor()
            .map(|it| preprocess(&mut sources, &it, target));
        let mut main = sources.main().clone();
        if let Some(listing) = &self.listing {
            main.text = listing.evaluated.clone();
        }
        let mut estimates = Estimates::default();
        let (mut readings, mut work) = (0, 0.0);
        loop {
            estimates.counts_registers = sources.mention(COUNTERS, 0);
            let has_counted = estimates.counts_registers;
            let mut symbols = Table::new(target.map(|it| it.processor), &options.defines);
            options.unknowns.iter().for_each(|it| symbols.forget(it));
            let mut cx = Context::new(sources, symbols);
            if options.is_fragment {
                cx.skip_unknown_file();
            }
            let text = cx.open(&main, preprocessed.as_ref());
            let mut builder =
                Builder::new(options, target, &choice.candidates, estimates, self.cache);
            builder.begin(cx.frames.shared_text(text.buffer), self.listing.clone());
            let expansion = Expander::new(&mut cx, &mut builder).run(text);
            let mut built = builder.finish(&mut cx);

            readings += 1;
            work += expansion.work;
            // An included file can bring the first mention, after the instructions that count.
            let must_count = !has_counted && cx.sources.mention(COUNTERS, 1);
            let has_errors = cx.report.has_errors();
            let is_affordable =
                readings < MAX_READINGS && (work < 1.0 || !has_errors) && work < 4.0;
            if (must_count || !built.has_settled) && is_affordable && !self.cache.is_cancelled() {
                (estimates, sources) = (built.estimates, cx.sources);
                continue;
            }
            if let Some((origin, span)) = built.unsettled_value.take()
                && (!has_errors || readings == MAX_READINGS)
            {
                let message = "this value depends on the size that it sets, and does not settle";
                cx.report_at(origin, INVALID_EXPRESSION.at(span, message));
            }
            return Program::new(cx, expansion, built, choice.clone(), self.listing.clone());
        }
    }
}
