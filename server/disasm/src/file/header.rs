//! The target that an ELF header names.

use gcnls_isa::{Feature, Processor, Target};

use super::Header;

const OS_HSA: u8 = 64;

/// `EF_AMDGPU_MACH`, from 0x20. LLVM has dropped gfx940 and gfx941, but their files remain.
const MACHINES: &str = "gfx600 gfx601 gfx700 gfx701 gfx702 gfx703 gfx704 - \
    gfx801 gfx802 gfx803 gfx810 gfx900 gfx902 gfx904 gfx906 \
    gfx908 gfx909 gfx90c gfx1010 gfx1011 gfx1012 gfx1030 gfx1031 \
    gfx1032 gfx1033 gfx602 gfx705 gfx805 gfx1035 gfx1034 gfx90a \
    gfx940 gfx1100 gfx1013 gfx1150 gfx1103 gfx1036 gfx1101 gfx1102 \
    gfx1200 gfx1250 gfx1151 gfx941 gfx942 - gfx1201 gfx950 \
    - gfx9-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx1152 - - \
    gfx1153 gfx12-generic gfx1251 - - - - gfx9-4-generic";

/// `isa_note` is where version 2 has its processor.
pub fn read(os: u8, abi: u8, flags: u32, isa_note: Option<&[u8]>) -> Header {
    let version = (os == OS_HSA).then(|| abi.saturating_add(2));
    let machine = flags as usize & 0xff;
    let named = (machine.checked_sub(0x20)).and_then(|at| MACHINES.split(' ').nth(at));
    let processor = (named.and_then(Processor::find)).or_else(|| from_note(isa_note?));
    let target = processor.map(|processor| {
        // Version 4 has two bits for each, so that it can say "any". Before, clear meant off.
        let setting = |feature, old_bit: u32, shift: u32| match (version, flags >> shift & 3) {
            _ if !processor.has(feature) => None,
            (Some(4..), code) => (code >= 2).then_some(code == 3),
            (Some(3), _) => Some(flags & old_bit != 0),
            _ => (flags & old_bit != 0).then_some(true),
        };
        Target {
            xnack: setting(Feature::Xnack, 0x100, 8),
            sramecc: setting(Feature::Sramecc, 0x200, 10),
            ..Target::new(processor)
        }
    });
    let target = target.ok_or_else(|| match machine {
        0 => "its header names no processor".to_owned(),
        1..0x20 => "its header names a processor of the R600 family, from before GCN".to_owned(),
        _ => format!("its header names a processor that gcnls does not know ({machine:#x})"),
    });
    Header { target, version }
}

/// After two lengths come the major, minor and stepping numbers.
fn from_note(note: &[u8]) -> Option<&'static Processor> {
    let [_, major, minor, stepping, ..] = note.as_chunks::<4>().0 else {
        return None;
    };
    let [major, minor, stepping] = [major, minor, stepping].map(|it| u32::from_le_bytes(*it));
    // On GFX9 an odd stepping stood for the even one with XNACK.
    let find = |stepping| Processor::find(&format!("gfx{major}{minor}{stepping:x}"));
    find(stepping).or_else(|| find(stepping & !1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_processor_that_llvm_knows_has_a_number() {
        for processor in Processor::all().iter().filter(|it| !it.is_provisional()) {
            assert!(
                MACHINES.split(' ').any(|it| it == processor.name()),
                "{processor}"
            );
        }
    }

    #[test]
    fn each_version_has_its_own_flags() {
        let id = |abi, flags, note| read(OS_HSA, abi, flags, note).target.unwrap().to_string();
        assert_eq!(id(4, 0x53f, None), "gfx90a");
        assert_eq!(id(2, 0xe3f, None), "gfx90a:sramecc+:xnack-");
        assert_eq!(id(1, 0x12f, None), "gfx906:sramecc-:xnack+");
        let note = [4, 0, 7, 0, 8, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0];
        assert_eq!(id(0, 0, Some(&note)), "gfx803");
    }
}
