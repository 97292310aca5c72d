//! How well a name answers what has been typed.

/// How a name matches, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    Start,
    Within,
    /// The typed letters are in the name, in order.
    Scattered,
}

pub fn fit(typed: &str, name: &str) -> Option<Fit> {
    let is_typed = |part: &[u8]| part.eq_ignore_ascii_case(typed.as_bytes());
    let (name_bytes, length) = (name.as_bytes(), typed.len());
    if name_bytes.get(..length).is_some_and(is_typed) {
        return Some(if length == name.len() {
            Fit::Exact
        } else {
            Fit::Start
        });
    }
    if !resembles(typed, name) {
        return None;
    }
    match name_bytes.windows(length.max(1)).any(is_typed) {
        true => Some(Fit::Within),
        false => Some(Fit::Scattered),
    }
}

/// Whether the letters typed are in the name, in order.
pub fn resembles(typed: &str, name: &str) -> bool {
    // A family such as `v_` is meant as it stands.
    if let Some(family) = typed.get(..2).filter(|start| start.ends_with('_'))
        && !name
            .get(..2)
            .is_some_and(|start| start.eq_ignore_ascii_case(family))
    {
        return false;
    }
    let mut letters = name.bytes();
    typed
        .bytes()
        .all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}
