use gcnls_asm::program::Diagnostic;
use gcnls_asm::{Example, Rule, Severity};
use gcnls_isa::{Bank, Feature, Register, Target};

use crate::check::constraint::{self, Direction, Location, Operand, letters};
use crate::check::subject::{Subject, diagnostic};
use crate::{Clobber, Dialect, HostOperand};

pub static INVALID_CONSTRAINT: Rule = Rule {
    code: "invalid-constraint",
    severity: Severity::Error,
    summary: "The compiler refuses a constraint or a clobber, or cannot meet it for the operand.",
    reason: "`v`, `s` and `a` ask for a VGPR, an SGPR and an AGPR, and `{v7}` or `{s[4:7]}` for \
particular ones, which must be aligned and as large as the type. `n` and `i` take any constant, `I` one \
from -16 to 64, and `J` a signed 16-bit one. A digit ties an input to an output. No register takes an \
8-bit type, `bool` included: cast it to `int`.\n\n\
A clobber is `memory` or one register in lower case, such as `scc`, `vcc` or `v7`. A range must be \
listed register by register.",
    example: Example {
        target: "gfx942",
        wrong: r#"asm("v_mov_b32 %0, %1" : "=f"(y) : "v"(x));"#,
        right: r#"asm("v_mov_b32 %0, %1" : "=v"(y) : "v"(x));"#,
    },
};

/// The single letters that clang takes for AMD GPUs, with those that it takes everywhere.
const LETTERS: &str = "vsarnimogVXEFpIJABC";
const NAMED_CLOBBERS: &str = "memory cc unwind redzone scc m0 vcc vcc_lo vcc_hi exec exec_lo exec_hi \
    flat_scratch flat_scratch_lo flat_scratch_hi";

pub fn check(subject: &Subject, targets: &[Target]) -> Vec<Diagnostic> {
    let statement = subject.statement;
    let mut found = Vec::new();
    for (written, operand) in statement.operands.iter().zip(&subject.operands) {
        let is_tied = constraint::tie(statement, &written.constraint).is_some();
        let on = |target: &Target| unmet(operand, *target).filter(|_| !is_tied);
        let report = |message| {
            diagnostic(
                &INVALID_CONSTRAINT,
                written.constraint_range.clone(),
                message,
            )
        };
        if statement.dialect == Dialect::Extended
            && let Some(message) = refusal(written, operand, is_tied)
        {
            found.push(report(message));
        } else if targets.iter().all(|target| on(target).is_some())
            && let Some(mut diagnostic) = targets.first().and_then(on).map(report)
        {
            if statement.reach.is_conditional
                && Target::representatives().iter().any(|it| on(it).is_none())
            {
                super::lower(&mut diagnostic);
            }
            found.push(diagnostic);
        }
    }
    if statement.dialect == Dialect::Extended {
        found.extend(statement.clobbers.clobbers.iter().filter_map(check_clobber));
    }
    found
}

/// Why clang refuses a constraint on every processor.
fn refusal(written: &HostOperand, operand: &Operand, is_tied: bool) -> Option<String> {
    let letters = letters(&written.constraint);
    let is_word = !letters.is_empty() && letters.bytes().all(|it| it.is_ascii_alphabetic());
    let out_of = |low: i64, high: i64| {
        let value = written
            .value
            .filter(|it| i32::try_from(*it).is_ok() && !(low..=high).contains(it))?;
        let is_narrow = written.bits.is_some_and(|bits| bits < 32);
        (!is_narrow).then(|| format!("`{letters}` takes {low} to {high}, but this is {value}"))
    };
    match operand.location {
        _ if is_tied => (operand.direction == Direction::Input).then(|| {
            format!("`{letters}` ties this input to an output that the statement does not have")
        }),
        Location::Unknown if is_word && letters.len() == 1 && !LETTERS.contains(letters) => {
            Some(format!(
                "AMD GPUs have no constraint `{letters}`; `v` is a VGPR and `s` an SGPR, whatever the type"
            ))
        }
        Location::Unknown
            if is_word && letters.starts_with(['v', 's', 'a']) && letters.len() > 1 =>
        {
            Some(format!(
                "`{letters}` is no constraint: nothing may follow `v`, `s` or `a`"
            ))
        }
        Location::Immediate(_) if operand.direction != Direction::Input => {
            Some("an output cannot be a constant".to_owned())
        }
        Location::Immediate(_) if letters == "I" => out_of(-16, 64),
        Location::Immediate(_) if letters == "J" => out_of(-32768, 32767),
        Location::Bank(_) if written.bits == Some(8) => {
            Some("no register takes an 8-bit type; use a wider one, such as `int`".to_owned())
        }
        _ => None,
    }
}

/// Why the compiler has no register for an operand on a target.
fn unmet(operand: &Operand, target: Target) -> Option<String> {
    let processor = target.processor;
    if operand.bank() == Some(Bank::Agpr)
        && !target.has(Feature::Matrix)
        && matches!(operand.location, Location::Bank(_))
    {
        return Some(format!("{processor} has no AGPRs"));
    }
    let Location::Fixed(
        register @ Register::Numbered {
            bank,
            first,
            count: count @ 2..,
            ..
        },
    ) = operand.location
    else {
        return None;
    };
    let step = match bank.is_vector() {
        true => 1 + u16::from(target.has(Feature::AlignedVgprs)),
        false => u16::from(count).saturating_mul(2).min(6) / 3 * 2,
    };
    match operand.count(bank) {
        Some(needed) if needed != count => Some(format!(
            "`{register}` holds {} bits, but the operand has {}",
            32 * u32::from(count),
            operand.bits?
        )),
        _ if first % step != 0 => Some(format!(
            "on {processor}, `{register}` must start at a multiple of {step}"
        )),
        _ => None,
    }
}

fn check_clobber(clobber: &Clobber) -> Option<Diagnostic> {
    let name = clobber.name.trim_start_matches(['%', '#']);
    let register = constraint::register(name).filter(|it| it.bank().is_some());
    let is_known = name.is_empty()
        || name.bytes().all(|it| it.is_ascii_digit())
        || NAMED_CLOBBERS.split(' ').any(|known| known == name)
        || register.is_some_and(|it| !name.contains('[') && it.indices().end <= 1024);
    let message = match register {
        _ if is_known => return None,
        Some(range) if range.count() > 1 => {
            format!("a clobber is one register; list each of `{name}`")
        }
        _ => format!("clang knows no register `{name}`"),
    };
    Some(diagnostic(
        &INVALID_CONSTRAINT,
        clobber.range.clone(),
        message,
    ))
}
