//! Turns a line into a near miss, as a slip of the hand or of memory would.

use fastrand::Rng;
use gcnls_isa::Suffix;

use super::samples::pick;

const OPERANDS: &str = "v0 v1 v127 v128 v255 v256 v3.l v3.h v200.h v[2:3] v[1:2] v[4:6] v[4:7] v[3:6] \
    v[8:12] v[8:15] v[16:31] v[254:257] a1 a[2:3] a[4:7] acc[16:31] s0 s101 s102 s104 s106 s[2:3] s[1:2] \
    s[4:6] s[4:7] s[2:5] s[8:15] s[100:103] [s2,s3] [v2,v3] [v1] [exec_lo,exec_hi] ttmp1 ttmp13 \
    ttmp[2:3] ttmp[8:11] vcc vcc_lo vcc_hi exec exec_lo exec_hi m0 null off scc vccz execz \
    shared_base src_private_limit pops_exiting_wave_id src_flat_scratch_base_lo flat_scratch \
    flat_scratch_hi xnack_mask xnack_mask_lo tba tma_hi lds_direct 0 1 64 65 -1 -16 -17 255 256 0x3118 \
    0x3c00 0x3f80 0x3e22 0xffef 0xfff0 0xffff 0x10000 -32768 -32769 0x3c000000 0x3c003c00 0x3f800000 \
    0x3e22f983 0x7fffffff 0x80000000 0xfffffff0 0xffffffff 0x100000000 -0x80000001 0x3ff0000000000000 \
    0x1234567800000000 0xffffffffffffffff 0.0 -0.0 0.5 -4.0 1.0 0.15915494 0.15915494309189532 0.1 \
    65504.0 65536.0 1e-7 1e10 1e39 1e-320 lit(0) lit(-1) lit(1.0) lit(0x1234) lit(0.1) lit64(1) \
    lit64(0.5) lit(0x123456789) 2*3 -v1 |v1| -|v1.h| -v[2:3] -s1 |s[2:3]| neg(1.0) neg(1) abs(-1) |0x1234| \
    -|2.5| neg(lit(1.0)) sext(v1) sext(s1) sext(-1) sext(0x1234)";
const MODIFIERS: &str = "glc slc dlc scc noglc sc0 sc1 nt nv scale_offset th:TH_LOAD_NT th:TH_STORE_BYPASS \
    th:TH_ATOMIC_RETURN th:TH_DEFAULT scope:SCOPE_SYS gds lds tfe d16 a16 r128 da lwe unorm clamp high \
    mul:2 div:2 done compr vm row_en offen idxen addr64 offset:4 offset:-4 offset0:1 offset1:1 dmask:0x3 \
    dim:2D row_shl:1 row_share:1 row_newbcast:1 wave_shl:1 row_mirror row_mask:0x1 bank_mask:0x1 \
    bound_ctrl:0 fi:1 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:WORD_0 op_sel:[1] \
    op_sel:[0,1,0] op_sel:[0,0,0,1] op_sel_hi:[0,0,0] neg_lo:[1,0,1] neg_hi:[0,1] byte_sel:2 blgp:2 \
    cbsz:4 abid:1 neg:[1,0,0] index_key:1 bitop3:0x55 wait_exp:1 matrix_a_reuse format:1";
const NUMBERS: [i64; 22] = [
    -0x80_0001, -4097, -2049, -1, 0, 1, 2, 3, 4, 7, 8, 15, 16, 32, 64, 256, 2048, 4096, 0xffff,
    0x1_0000, 0x10_0000, 0x80_0000,
];

/// The operands and modifiers of a line, each with the comma that follows it.
fn split(operands: &str) -> Vec<String> {
    let mut depth = 0;
    let is_break = |character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        character == ' ' && depth == 0
    };
    operands
        .split(is_break)
        .filter(|part| !part.is_empty())
        .map(str::to_owned)
        .collect()
}

pub fn slip(line: &str, rng: &mut Rng) -> String {
    let (name, operands) = line.split_once(' ').unwrap_or((line, ""));
    let (mut name, mut parts) = (name.to_owned(), split(operands));
    let mut one_of = |list: &'static str| pick(rng, &list.split_whitespace().collect::<Vec<_>>());
    let (operand, modifier) = (one_of(OPERANDS), one_of(MODIFIERS));
    let at = rng.usize(..parts.len().max(1));
    let comma = if parts.get(at).is_some_and(|part| part.ends_with(',')) {
        ","
    } else {
        ""
    };
    match rng.usize(..20) {
        _ if parts.is_empty() => parts.push(pick(rng, &[operand, modifier]).to_owned()),
        0..10 => {
            let operands = parts.iter().take_while(|part| part.ends_with(',')).count();
            let at = if rng.bool() {
                at
            } else {
                rng.usize(..=operands.min(parts.len() - 1))
            };
            parts[at] = format!(
                "{operand}{}",
                if parts[at].ends_with(',') { "," } else { "" }
            );
        }
        10..12 => match parts[at]
            .split_once(':')
            .filter(|(keyword, _)| !keyword.contains('['))
        {
            Some((keyword, _)) if !keyword.is_empty() => {
                parts[at] = format!("{keyword}:{}{comma}", pick(rng, &NUMBERS))
            }
            _ => parts[at] = format!("{}{comma}", pick(rng, &NUMBERS)),
        },
        12 => drop(parts.remove(at)),
        13 => parts.swap(at, at.saturating_sub(1)),
        14..17 => parts.push(modifier.to_owned()),
        17 => parts.insert(at + 1, modifier.to_owned()),
        _ => {
            name = Suffix::split(&name).0.to_owned()
                + pick(rng, &["", "_e32", "_e64", "_dpp", "_sdwa", "_e64_dpp"])
        }
    }
    format!("{name} {}", parts.join(" "))
        .trim_end_matches([',', ' '])
        .to_owned()
}
