//! What instructions do besides writing their operands. `data/effects.txt` says which do what.

use std::sync::LazyLock;

use strum::EnumString;

use crate::table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Effect {
    /// It stands where nothing has to be done.
    Pads,
    EndsWave,
    Traps,
    Halts,
    ReturnsFromTrap,
    /// It goes on at an address that a stack in SGPRs holds.
    Forks,
    ReadsPc,
    SetsPc,
    AddsToPc,
    BranchesOnScc,
    BranchesOnNoScc,
    BranchesOnLanes,
    BranchesOnNoLanes,
    Waits,
    Barrier,
    ArrivesAtBarrier,
    SendsMessage,
    CountsAsScalarLoad,
    /// Its result comes later, though it is no load.
    ReturnsLikeScalarLoad,
    ReadsHardwareRegister,
    WritesHardwareRegister,
    SetsVgprHighBits,
    AllocatesVgprs,
    /// M0 decides which register it touches.
    IndexesSgprs,
    IndexesVgprs,
    SetsIndexMode,
    /// It is a load, wherever its data goes.
    Fetches,
    Prefetches,
    /// Its name says that a memory access has LDS at its other end.
    TouchesLds,
    StoresFromLds,
    /// It has a counter of its own.
    Asynchronous,
    WritesBackCache,
    AddsLaneId,
    UsesGdsRegister,
    SwapsIfEqual,
    /// It moves one lane of a VGPR to an SGPR.
    ReadsLane,
    WritesLane,
    Copies,
    /// It is the low half of a wide addition or subtraction, if it has a carry out at all.
    MakesCarry,
    TakesCarry,
    SignalsBarrier,
    AwaitsBarrier,
    SyncsThroughLds,
    ReadsClock,
    LoadsPartOfWord,
    /// It uses the LDS hardware, but no LDS.
    MovesAcrossLanes,
    StridesBy64,
    /// As a load to LDS, it gives each lane 16 bytes.
    FillsFourWords,
    /// `op_sel` takes one word of each source.
    PicksWords,
    /// With one register as both sources, its result is a constant.
    CancelsEqualSources,
    AbsorbsZero,
    /// The low word of its result depends on no source's high word.
    KeepsLowWordApart,
    ExtractsBits,
    WaitsForAlu,
    ShiftsBySrc0,
    ShiftsBySrc1,
    Idles,
    /// If it writes EXEC, it turns no lane on.
    Narrows,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Effects(u64);

static PATTERNS: LazyLock<Vec<(Effect, &str)>> = LazyLock::new(|| {
    let mut patterns = Vec::new();
    for mut words in table::rows(include_str!("../data/effects.txt")) {
        if let Some(Ok(effect)) = words.next().map(str::parse) {
            patterns.extend(words.map(|pattern| (effect, pattern)));
        }
    }
    patterns
});

impl Effects {
    pub fn of(mnemonic: &str) -> Effects {
        let matching = PATTERNS.iter().filter(|it| matches(it.1, mnemonic));
        Effects(matching.fold(0, |set, it| set | 1 << it.0 as u8))
    }

    #[inline]
    pub fn contains(self, effect: Effect) -> bool {
        self.0 >> effect as u8 & 1 == 1
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let same = std::iter::zip(pattern.bytes(), name.bytes()).take_while(|(a, b)| a == b);
    let same = same.count();
    let Some(tail) = pattern[same..].strip_prefix('*') else {
        return same == pattern.len() && same == name.len();
    };
    (same..=name.len()).any(|start| matches(tail, &name[start..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Mnemonic;

    #[test]
    fn every_line_is_an_effect_and_every_pattern_has_a_mnemonic() {
        let text = include_str!("../data/effects.txt");
        for mut words in table::rows(text).filter(|it| it.clone().next() != Some("#")) {
            assert!((words.next().unwrap().parse::<Effect>().unwrap() as u32) < u64::BITS);
            for pattern in words {
                let mut all = Mnemonic::all().iter();
                assert!(all.any(|it| matches(pattern, it.name())), "{pattern}");
            }
        }
    }

    #[test]
    fn a_star_is_any_text() {
        let effects = Effects::of("global_store_async_from_lds_b32");
        assert!(effects.contains(Effect::StoresFromLds));
        assert!(!Effects::of("s_endpgm_saved").contains(Effect::EndsWave));
    }
}
