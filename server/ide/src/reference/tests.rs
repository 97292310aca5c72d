use super::*;
use crate::fixture::target;

#[track_caller]
fn check(processor: &str, mnemonic: &str, parts: &[&str]) {
    let text = page(mnemonic, target(processor)).unwrap();
    for part in parts {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

#[test]
fn a_name_is_found_however_it_is_written() {
    let gfx1100 = target("gfx1100");
    let plain = summary("v_add_nc_u32", gfx1100).unwrap();
    for written in ["V_ADD_NC_U32", "v_add_nc_u32_e64", "v_add_u32"] {
        assert_eq!(
            summary(written, gfx1100).as_ref(),
            Some(&plain),
            "{written}"
        );
    }
    assert_eq!(summary("v_nothing", gfx1100), None);
    assert!(is_mnemonic("exp") && is_mnemonic("v_dual_and_b32") && !is_mnemonic("hazard"));
}

#[test]
fn every_mnemonic_of_a_processor_is_listed() {
    let gfx942 = target("gfx942");
    let all = Mnemonic::all().iter();
    let present = all.filter(|it| it.processors().contains(gfx942.processor));
    assert_eq!(entries(gfx942).len(), present.count());
}

#[test]
fn counters_follow_the_processor() {
    for (processor, mnemonic, counters) in [
        ("gfx942", "global_store_dword", "`vmcnt` ·"),
        ("gfx1100", "global_store_b32", "`vscnt` ·"),
        ("gfx1200", "global_store_b32", "`storecnt` ·"),
        ("gfx942", "flat_load_dword", "`vmcnt` and `lgkmcnt` ·"),
        ("gfx1030", "buffer_load_dword", "`vmcnt` ·"),
        ("gfx1200", "s_load_b32", "`kmcnt` ·"),
        ("gfx1200", "image_sample", "`samplecnt` ·"),
        ("gfx1200", "global_wb", "`storecnt` ·"),
        ("gfx1200", "global_inv", "`loadcnt` ·"),
        ("gfx942", "s_sendmsg", "`lgkmcnt` ·"),
        ("gfx1250", "global_load_async_to_lds_b32", "`asynccnt` ·"),
        ("gfx1250", "tensor_load_to_lds", "`tensorcnt` ·"),
        (
            "gfx1100",
            "global_atomic_add_u32",
            "`vscnt`, or `vmcnt` if it returns",
        ),
    ] {
        check(processor, mnemonic, &[&format!("Increments {counters}")]);
    }
    for mnemonic in ["v_add_f32", "global_prefetch_b8", "s_wait_asynccnt"] {
        assert!(
            !page(mnemonic, target("gfx1250"))
                .unwrap()
                .contains("Increments")
        );
    }
}

#[test]
fn a_matrix_instruction_has_its_shape_and_passes() {
    let shape = "D (32x32 f32) = A (32x8 f16) * B (8x32 f16) + C";
    check(
        "gfx90a",
        "v_mfma_f32_32x32x8f16",
        &[shape, "16 passes (64 clocks)"],
    );
    check(
        "gfx942",
        "v_mfma_f32_32x32x8f16",
        &[shape, "8 passes", "estimate: 8"],
    );
}

#[test]
fn other_names_are_given() {
    check("gfx803", "v_add_u32", &["or later, with no carry"]);
    check(
        "gfx942",
        "s_load_dword",
        &["Stands for `s_load_b32` on GFX11 or later"],
    );
    check(
        "gfx1100",
        "s_load_b32",
        &["On GFX11 or later", "Also written `s_load_dword`"],
    );
}
