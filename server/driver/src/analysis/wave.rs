//! Code for wave64, on a processor that builds wave32 unless told otherwise.
//!
//! There the fault is most likely the missing statement of the size, and not each lane mask.

use bytestring::ByteString;
use gcnls_diagnostics::{Code, Diagnostic, SourceEdit, SourceFix};
use gcnls_isa::Wave;

use super::{Content, Subject};
use crate::language::Host;

/// If the size is only assumed, each `wave-size` error offers to state it. Code that reads as
/// wave64 is taken as `in_wave64` gives it, with a single such error.
pub fn reconsider(
    mut content: Content,
    main: &Subject,
    in_wave64: impl FnOnce() -> Content,
) -> Content {
    let Some(first) = faults(&content).next().cloned() else {
        return content;
    };
    if !content.choice().is_wave_assumed || !runs_in(&content, Wave::W64) {
        return content;
    }
    let mut other = in_wave64();
    let (whole_masks, half_masks) = uses_of_exec(&content);
    let for_wave64 = faults(&content).count() + whole_masks;
    let for_wave32 = faults(&other).count() + half_masks;
    if for_wave64 <= 1 + 2 * for_wave32 {
        let mut diagnostics = std::mem::take(content.diagnostics_mut());
        for fault in &mut diagnostics {
            if fault.rule.code == Code::WaveSize {
                let stating = fixes_that_state(Wave::W64, &content, main, fault);
                fault.fix = SourceFix::any_of(fault.fixes().map(alone).chain(stating));
            }
        }
        *content.diagnostics_mut() = diagnostics;
        return content;
    }
    let error = single_error(first, &content, main);
    let diagnostics = other.diagnostics_mut();
    let at = diagnostics.partition_point(|it| it.range.start < error.range.start);
    diagnostics.insert(at, error);
    other.choice_mut().is_wave_assumed = true;
    other
}

fn faults(content: &Content) -> impl Iterator<Item = &Diagnostic> {
    let all = content.diagnostics().iter();
    all.filter(|it| it.rule.code == Code::WaveSize)
}

fn runs_in(content: &Content, wave: Wave) -> bool {
    let mut targets = content.choice().targets.iter();
    targets.all(|it| it.with_wave(wave).is_ok())
}

/// How often the code names all of EXEC, and how often only its low half. Both assemble in either size.
fn uses_of_exec(content: &Content) -> (usize, usize) {
    let texts: Vec<&str> = match content {
        Content::Assembly(program) => {
            let instructions = program.instructions.iter();
            instructions.map(|it| program.text_of(it)).collect()
        }
        Content::Inline(inline) => {
            let statements = inline.statements.iter();
            statements.map(|it| it.template.text.as_str()).collect()
        }
    };
    let (mut whole, mut low, mut high) = (0, 0_usize, 0);
    for code in texts {
        for word in code.split(|it| !gcnls_syntax::is_name_character(it)) {
            whole += usize::from(word == "exec" || word.ends_with("exec_b64"));
            low += usize::from(word == "exec_lo" || word.ends_with("exec_b32"));
            high += usize::from(word == "exec_hi");
        }
    }
    (whole, low.saturating_sub(high))
}

fn single_error(first: Diagnostic, content: &Content, main: &Subject) -> Diagnostic {
    let mut assumed = content
        .choice()
        .targets
        .iter()
        .filter(|it| it.wave == Wave::W32);
    let processor = assumed.next().map_or("", |it| it.processor.name());
    let waves = [Wave::W64, Wave::W32].into_iter();
    let fixes = waves
        .filter(|&wave| runs_in(content, wave))
        .flat_map(|wave| fixes_that_state(wave, content, main, &first));
    Diagnostic {
        message: format!(
            "this code is written for wave64, but nothing states the wave size, and {processor} builds wave32 by default"
        ),
        help: Some(format!(
            "build with `-mwavefrontsize64`, and say so with `{}` or `--wave 64`; the other lines are checked as wave64",
            comment(Wave::W64, main)
        )),
        fix: SourceFix::any_of(fixes),
        ..first
    }
}

fn alone(fix: &SourceFix) -> SourceFix {
    SourceFix {
        alternatives: Vec::new(),
        ..fix.clone()
    }
}

fn comment(wave: Wave, main: &Subject) -> String {
    let opener = match main.host {
        Some(Host::Python) => "#",
        Some(Host::C(_) | Host::Rust) => "//",
        Some(Host::LlvmIr) | None => ";",
    };
    format!("{opener} gcnls: wave={}", wave.lanes())
}

/// One fix for the main file, and one for the included file that has the fault. An editor offers
/// the one for the file that it shows.
fn fixes_that_state(
    wave: Wave,
    content: &Content,
    main: &Subject,
    fault: &Diagnostic,
) -> Vec<SourceFix> {
    let mut texts = vec![(0, &main.text)];
    if let Some(program) = content.program() {
        let file = program.file_at(fault.range.start);
        if file.start > 0 {
            texts.push((file.start, &file.text));
        }
    }
    let fix = |(start, text): (usize, &ByteString)| {
        // Python reads the interpreter and the encoding only from the first lines.
        let lines = text.split_inclusive('\n');
        let heading = lines.take_while(|it| main.host == Some(Host::Python) && it.starts_with('#'));
        let at = start + heading.map(str::len).sum::<usize>();
        let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
        SourceFix {
            title: format!("State that this code is for wave{}", wave.lanes()),
            edits: vec![SourceEdit {
                range: at..at,
                text: comment(wave, main) + line_break,
            }],
            is_safe: false,
            alternatives: Vec::new(),
        }
    };
    texts.into_iter().map(fix).collect()
}
