//! Names that the file defines, the order of items, and their descriptions.

use gcnls_isa::{Processor, Target};
use gcnls_object::Options;

use super::tests::{check, expanded, items, labels};
use super::*;
use crate::fixture;

#[track_caller]
fn begins(target: &str, marked: &str, expected: &str) {
    let found = labels(target, marked).join(" ") + " ";
    assert!(
        found.starts_with(&format!("{expected} ")),
        "{marked}: {found}"
    );
}

#[test]
fn what_the_file_uses_comes_first_and_then_what_is_common() {
    begins("gfx942", "v_$", "v_mov_b32 v_add_u32");
    begins("gfx1100", "global_l$", "global_load_b32");
    begins("gfx942", "v_not_b32 v0, v1\nv_$", "v_not_b32 v_mov_b32");
    begins("gfx942", "s_mov_b64 vcc, 0\ns_mov_b32$", "s_mov_b32");
    begins("gfx942", "s_nop 0\nfmac$", "v_fmac_f32");
    begins("gfx942", ".macro v_zero\n.endm\nv_$", "v_zero v_mov_b32");
    begins("gfx942", ".$", ".set .macro");
    begins("gfx942", ".end$", ".end .endm .endif");
}

#[test]
fn a_short_list_is_marked_as_partial() {
    let (program, _, offset) = fixture::at_cursor("gfx942", "v_$");
    let found = complete(&program, offset).unwrap();
    assert!(found.is_partial && found.items.len() == MAX_MNEMONICS);
}

#[test]
fn labels_come_nearest_first() {
    let source = "far:\ns_nop 0\ns_nop 0\n1:\ns_branch $\ns_nop 0\nnear:\n1: s_endpgm";
    begins("gfx942", source, "1b near 1f far");
    begins(
        "gfx942",
        &source.replace('\n', "\r\n").replace('$', "1$"),
        "1b 1f",
    );
    begins(
        "gfx942",
        &format!("top:{}s_branch t$", "\n".repeat(999)),
        "top",
    );
    check(&[
        (
            "gfx942",
            ".macro m\n.Lagain:\ns_branch .L$\n.endm",
            ".Lagain",
        ),
        ("gfx942", "n = 1\ntop: s_branch $", "top !n"),
    ]);
}

#[test]
fn symbols_are_offered_in_every_expression() {
    for (line, expected) in [
        ("v_mov_b32 v[ba$], 0", "base !top"),
        ("v_mov_b32 v[base+$], 0", "base odd"),
        ("s_load_dwordx2 s[base:$], s[0:1], 0", "base"),
        ("v_mov_b32 v[base], $", "v0 base !UC_VERSION_GFX10"),
        ("s_mov_b32 s0, base + o$", "odd"),
        ("s_mov_b32 s0, 4*o$", "odd !top"),
        ("s_mov_b32 s0, op$", "top"),
        ("s_add_u32 s0, s0, to$", "top"),
        ("ds_read_b32 v0, v1 offset:$", "base"),
        ("ds_read_b32 v0, v1 offset:1$", "!base"),
        ("ds_read_b32 $", "v0 !base"),
        ("s_waitcnt vmcnt($)", "odd"),
        ("x = ba$", "base"),
        (".set x, $", "base top"),
        (".if o$\n.endif", "odd"),
        (".globl $", "top"),
        (".amdhsa_kernel $", "top !base"),
        (".type top, @$", "function !top"),
        (".include $", "!base"),
        (".macro $", "!base"),
        (
            ".amdhsa_kernel top\n.amdhsa_next_free_vgpr $\n.end_amdhsa_kernel",
            "base !top",
        ),
        (
            ".amdhsa_kernel top\n.amdhsa_next_free_vgpr .amdgcn.n$",
            ".amdgcn.next_free_vgpr",
        ),
        (".macro m from, to\n.endm\nm from=1, $", "base to= !from="),
        (".macro m r\nv_add_f32 v[\\r], ba$\n.endm", "base"),
        (".macro m\n.endm\n.purgem $", "m"),
    ] {
        check(&[(
            "gfx942",
            &format!("base = 4\nodd = 3\ntop:\n{line}"),
            expected,
        )]);
    }
}

#[test]
fn a_bracket_offers_the_ranges_that_symbols_can_begin() {
    let found = items("gfx942", "base = 4\nodd = 3\nglobal_load_dwordx4 v[$]");
    assert_eq!(
        (&*found[0].label, &*found[0].text),
        ("base", "v[base:base+3]")
    );
    assert!(found.iter().all(|it| it.label != "odd"));
    assert!(found.iter().any(|it| it.label == "v[0:3]"));
}

#[test]
fn a_backslash_offers_the_parameters_in_scope() {
    let body = |line: &str| {
        format!(".macro old x\n.endm\n.macro m dst:req, n=4 ; two\n{line}\n.endm\nm 1")
    };
    begins("gfx942", &body("v_mov_b32 v[\\$], 0"), "dst n @ + ()");
    begins("gfx942", &body("s_nop \\d$").replace('\n', "\r\n"), "dst");
    begins("gfx942", &body(".irp i, 1, 2\ns_nop \\$\n.endr"), "i dst");
    begins("gfx942", &body(".irp i, 1, 2\n.endr\ns_nop \\$"), "dst");
    for marked in [body("s_nop 0 ; \\$"), body("") + "\ns_nop \\$"] {
        assert_eq!(labels("gfx942", &marked), [""; 0], "{marked}");
    }
}

#[test]
fn items_carry_their_descriptions() {
    for (target, marked, label, words) in [
        (
            "gfx942",
            "s_getreg_b32 s0, hwreg($",
            "HW_REG_XCC_ID",
            "compute dies",
        ),
        ("gfx942", "s_getreg_b32 s0, $", "hwreg", "hardware register"),
        ("gfx942", "s_mov_b64 $", "exec", "active lanes"),
        ("gfx942", "s_waitcnt $", "lgkmcnt", "LDS"),
        (
            "gfx942",
            "global_load_dword v0, v[2:3], off $",
            "nt",
            "non-temporal",
        ),
        ("gfx1030", "exp $", "mrt1", "render target 1"),
        (
            "gfx1100",
            "image_load v0, v[4:5], s[0:7] dmask:1 dim:$",
            "SQ_RSRC_IMG_2D",
            "x, y",
        ),
    ] {
        let item = items(target, marked)
            .into_iter()
            .find(|it| it.label == label);
        let text = item.and_then(|it| it.documentation).unwrap_or_default();
        assert!(text.contains(words), "{marked}: {text}");
    }
    let summary = crate::reference::summary("v_fma_f32", fixture::target("gfx942"));
    assert!(summary.is_some());
    assert_eq!(items("gfx942", "v_fma_f32$")[0].documentation, summary);
}

fn kernels(options: &Options, before: &str) -> Vec<Item> {
    let source = format!("{before}kern");
    let mut items = complete(&gcnls_object::assemble(&source, options), source.len())
        .unwrap()
        .items;
    items.retain(|it| it.label == "kernel");
    items
}

fn options_for(target: Option<Target>) -> Options {
    let mut options = Options::default();
    options.fallback.targets.extend(target);
    options
}

#[track_caller]
fn assert_clean(source: &str, options: &Options, kernels: usize) {
    let program = gcnls_object::assemble(source, options).with_findings(gcnls_analysis::check);
    let messages: Vec<_> = program.diagnostics.iter().map(|it| &it.message).collect();
    assert!(messages.is_empty(), "{source}\n{messages:#?}");
    assert_eq!(program.kernels.len(), kernels);
}

#[test]
fn the_kernel_snippet_is_clean_on_every_processor_and_wave_size() {
    let plain = Processor::all().iter().map(Target::new);
    let waves = plain.flat_map(|it| {
        it.processor
            .waves()
            .iter()
            .map(move |wave| it.with_wave(*wave).unwrap())
    });
    for target in waves.chain([fixture::target("gfx90a:sramecc+:xnack-")]) {
        let options = options_for(Some(target));
        let [item] = &kernels(&options, "")[..] else {
            panic!("{target}")
        };
        for source in [expanded(item).replace("$0", ""), item.text.clone()] {
            assert_clean(&source, &options, 1);
            // It names its own processor and wave size.
            let alone = gcnls_object::assemble(&source, &Options::default());
            assert_eq!(
                alone.target.map(|it| (it.processor, it.wave)),
                Some((target.processor, target.wave))
            );
            assert_eq!(alone.metadata.len(), 1);
        }
    }
}

#[test]
fn any_number_of_vgprs_leaves_the_kernel_snippet_clean() {
    let options = options_for(Some(fixture::target("gfx942")));
    let mut item = kernels(&options, "").remove(0);
    let snippet = item.snippet.take().unwrap();
    for (vgprs, offset) in [
        (0, 4),
        (1, 4),
        (3, 4),
        (4, 4),
        (5, 8),
        (255, 256),
        (256, 256),
        (300, 256),
    ] {
        item.snippet = Some(snippet.replace("${2:32}", &vgprs.to_string()));
        let source = expanded(&item).replace("$0", "");
        assert_clean(&source, &options, 1);
        let (_, rest) = source.split_once(".amdhsa_accum_offset").unwrap();
        let expression = rest.lines().next().unwrap();
        assert_clean(
            &format!(".if ({expression}) != {offset}\n.err\n.endif"),
            &options,
            0,
        );
    }
}

#[test]
fn no_list_opens_where_the_kernels_name_is_typed() {
    let options = options_for(Some(fixture::target("gfx942")));
    let source = kernels(&options, "").remove(0).text;
    let end = source.find("my_kernel").unwrap() + "my_kernel".len();
    assert!(complete(&gcnls_object::assemble(&source, &options), end).is_none());
}

#[test]
fn with_no_processor_the_kernel_snippets_bring_their_own() {
    let options = options_for(None);
    let found = kernels(&options, "");
    assert!(found.len() > 3 && found[0].detail.ends_with("gfx942"));
    for item in found {
        assert_clean(&item.text, &options, 1);
    }
}

#[test]
fn a_second_kernel_repeats_neither_the_name_nor_the_header() {
    let options = options_for(Some(fixture::target("gfx942")));
    let first = kernels(&options, "").remove(0).text;
    let second = kernels(&options, &first).remove(0).text;
    assert!(second.contains("my_kernel_2:") && !second.contains(".amdgcn_target"));
    let program =
        gcnls_object::assemble(&(first + &second), &options).with_findings(gcnls_analysis::check);
    assert!(!program.has_errors() && program.kernels.len() == 2);
}
