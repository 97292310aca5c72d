//! "Did you mean".

use crate::Finding;

/// Adds the candidate that `word` is most likely a slip for, if there is one, as help and as a fix
/// for the finding's span.
pub fn nearest<'a>(
    finding: Finding,
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Finding {
    if word.len() > 200 {
        return finding;
    }
    let allowed = (word.len() / 3).min(3);
    let lower = word.to_ascii_lowercase();
    let best = (candidates.into_iter())
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| {
            (
                strsim::osa_distance(&lower, &candidate.to_ascii_lowercase()),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= allowed)
        .min();
    match best {
        Some((_, meant)) => offer(finding, meant),
        None => finding,
    }
}

pub fn offer(finding: Finding, meant: &str) -> Finding {
    let span = finding.span;
    finding
        .help(format!("did you mean `{meant}`?"))
        .replace(span, meant)
}
