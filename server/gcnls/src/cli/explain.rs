//! `gcnls explain`.

use super::terminal::Output;
use super::{Outcome, Status};

pub fn run(what: &str, output: &mut Output) -> Outcome {
    match gcnls_asm::rules().find(|rule| rule.code.eq_ignore_ascii_case(what)) {
        Some(rule) => output.line(rule.page().trim_end()),
        None => {
            let mut codes: Vec<_> = gcnls_asm::rules().map(|rule| rule.code).collect();
            codes.sort_unstable();
            return Err(format!(
                "`{what}` is not a diagnostic code; the codes are {}",
                codes.join(", ")
            ));
        }
    }
    Ok(Status::Clean)
}
