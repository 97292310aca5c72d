//! Which instructions are likely to be wanted.

use std::cmp::Reverse;
use std::sync::LazyLock;

use foldhash::HashMap;
use gcnls_object::Inspection;

/// How many instructions on each side of the cursor show the habits of a file.
const REACH: usize = 500;

/// What most compute kernels are made of, in the spellings of every generation.
const COMMON: &str = "v_mov_b32 s_mov_b32 s_waitcnt s_wait_loadcnt s_wait_kmcnt s_wait_dscnt \
    v_add_u32 v_add_nc_u32 v_add_f32 v_mul_f32 v_fma_f32 v_fmac_f32 v_lshlrev_b32 v_lshrrev_b32 \
    v_and_b32 v_or_b32 v_cndmask_b32 s_add_u32 s_add_co_u32 s_addc_u32 s_add_co_ci_u32 s_mov_b64 \
    s_load_dword s_load_dwordx2 s_load_dwordx4 s_load_b32 s_load_b64 s_load_b128 \
    global_load_dword global_load_dwordx2 global_load_dwordx4 global_load_b32 global_load_b64 \
    global_load_b128 global_store_dword global_store_dwordx2 global_store_dwordx4 global_store_b32 \
    global_store_b64 global_store_b128 ds_read_b32 ds_read_b64 ds_read_b128 ds_load_b32 ds_load_b64 \
    ds_load_b128 ds_write_b32 ds_write_b64 ds_write_b128 ds_store_b32 ds_store_b64 ds_store_b128 \
    s_endpgm s_barrier s_barrier_signal s_barrier_wait s_branch s_cbranch_scc1 s_cbranch_scc0 \
    s_cbranch_execz s_cbranch_vccnz s_cmp_eq_u32 s_cmp_lt_u32 s_cmp_lg_u32 s_mul_i32 s_lshl_b32 \
    s_lshr_b32 s_and_b32 s_or_b32 s_sub_u32 s_sub_co_u32 s_nop s_and_saveexec_b64 s_and_saveexec_b32 \
    buffer_load_dword buffer_load_dwordx4 buffer_load_b32 buffer_load_b128 buffer_store_dword \
    buffer_store_dwordx4 buffer_store_b32 buffer_store_b128 v_cmp_eq_u32 v_cmp_lt_u32 v_cmp_gt_u32 \
    v_cmp_ne_u32 v_cmp_lt_f32 v_cmp_gt_f32 v_mul_lo_u32 v_mad_u32_u24 v_lshl_add_u32 v_sub_u32 \
    v_sub_nc_u32 v_sub_f32 v_max_f32 v_max_num_f32 v_min_f32 v_min_num_f32 v_add_co_u32 v_addc_co_u32 \
    v_add_co_ci_u32 v_xor_b32 v_readfirstlane_b32 v_cvt_f32_f16 v_cvt_f16_f32 v_cvt_f32_u32 \
    v_cvt_u32_f32 v_rcp_f32 v_exp_f32 v_accvgpr_read_b32 v_accvgpr_write_b32 ds_bpermute_b32 \
    v_mfma_f32_16x16x16_f16 v_mfma_f32_32x32x8_f16 v_mfma_f32_16x16x16_bf16 v_mfma_f32_32x32x8_bf16 \
    v_mfma_f32_16x16x32_f16 v_mfma_f32_32x32x16_f16 v_mfma_f32_16x16x4_f32 v_mfma_f32_32x32x2_f32 \
    v_wmma_f32_16x16x16_f16 v_wmma_f32_16x16x16_bf16 flat_load_dword flat_load_b32 flat_store_dword flat_store_b32";

static PLACES: LazyLock<HashMap<&str, usize>> =
    LazyLock::new(|| COMMON.split_ascii_whitespace().zip(0..).collect());

pub struct Popularity {
    uses: HashMap<&'static str, usize>,
}

impl Popularity {
    pub fn around(inspection: &Inspection) -> Popularity {
        let all = &inspection.program().instructions;
        let here = inspection
            .written(inspection.offset..inspection.offset)
            .start;
        // Macros and includes put a few out of order, which only shifts the window.
        let middle = all.partition_point(|it| it.range.start < here);
        let near = all
            .iter()
            .skip(middle.saturating_sub(REACH))
            .take(2 * REACH);
        let mut uses = HashMap::default();
        for placed in near {
            *uses.entry(placed.inst.form.mnemonic).or_default() += 1;
        }
        Popularity { uses }
    }

    /// A sort key for a mnemonic; lower is likelier.
    pub fn rank(&self, mnemonic: &str) -> (Reverse<usize>, usize) {
        let uses = self.uses.get(mnemonic).copied().unwrap_or(0);
        (
            Reverse(uses),
            PLACES.get(mnemonic).copied().unwrap_or(usize::MAX),
        )
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_common_names_are_mnemonics() {
        for name in super::PLACES.keys() {
            assert!(gcnls_isa::Mnemonic::find(name).is_some(), "{name}");
        }
    }
}
