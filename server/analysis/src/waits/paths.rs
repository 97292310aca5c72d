//! The paths to one place, kept apart while they differ in what is in flight and in what their
//! branches have shown.

use smallvec::SmallVec;

use super::flight::Flight;
use crate::code::{Fact, Facts, UnitSet};

/// More are merged, which forgets facts but never an operation.
const MAX_PATHS: usize = 6;

#[derive(Clone, Default)]
pub struct Path {
    pub facts: Facts,
    pub flight: Flight,
}

#[derive(Clone, Default)]
pub struct Paths(pub SmallVec<[Path; 1]>);

/// The registers that are in flight on any of them.
pub fn held(paths: &[Path]) -> UnitSet {
    let mut held = UnitSet::default();
    let all = paths.iter().flat_map(|it| it.flight.all());
    all.for_each(|it| held.add(it.units));
    held
}

impl Paths {
    /// Adds those of `other` on which `fact` can hold, and says whether that is news.
    pub fn join(&mut self, other: &Paths, fact: Option<Fact>) -> bool {
        let mut is_news = false;
        for path in &other.0 {
            if let Some(facts) = fact.map_or(Some(path.facts.clone()), |it| path.facts.with(it)) {
                is_news |= self.add(facts, &path.flight);
            }
        }
        is_news
    }

    fn add(&mut self, facts: Facts, flight: &Flight) -> bool {
        let shared = |path: &Path| path.facts.shared_with(&facts).len();
        if self
            .0
            .iter()
            .any(|it| shared(it) == it.facts.len() && it.flight.includes(flight))
        {
            return false;
        }
        let is_full = self.0.len() == MAX_PATHS;
        let is_alike = |it: &Path| {
            (shared(it) == facts.len() && it.facts.len() == facts.len())
                || (it.flight.includes(flight) && flight.includes(&it.flight))
        };
        let alike = self.0.iter().position(is_alike);
        let nearest = || {
            (0..self.0.len())
                .max_by_key(|&it| shared(&self.0[it]))
                .filter(|_| is_full)
        };
        match alike.or_else(nearest).and_then(|it| self.0.get_mut(it)) {
            Some(path) => {
                path.facts = path.facts.shared_with(&facts);
                path.flight.join(flight);
            }
            None => self.0.push(Path {
                facts,
                flight: flight.clone(),
            }),
        }
        true
    }
}
