import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { fixture } from "../fixtures";
import { tokenize } from "./tokenizer";

/** For each scope, sources in which every «marked» piece is one token whose innermost scope that is. */
const SCOPES: Record<string, string[]> = {
  "support.function.mnemonic.vector": [
    "«v_add_f32_e32» v0, v1, v2",
    "\t«V_MOV_B32»\tv0, 0",
    "«v_dual_mov_b32» v0, v1 :: «v_dual_mov_b32» v3, v2",
    "start: 1: «v_nop»",
    "/* a */ «v_nop»",
    '.ascii "open\n«v_nop»',
    "«v_mov_b32» v[0\n«v_nop»",
    "#define N 4\n«v_nop»",
    ".amdgpu_metadata\n---\na: [\n\t.end_amdgpu_metadata\n«v_nop»",
  ],
  "support.function.mnemonic.matrix": ["«v_mfma_f32_4x4x1f32» a[0:3], v0, v1, a[0:3]", "«v_wmma_f32_16x16x16_f16»"],
  "keyword.other.mnemonic.scalar": ["«s_mov_b32» s0, 0", "«s_getpc_b64» s[0:1]"],
  "keyword.control.mnemonic.branch": ["«s_cbranch_execz» .LBB0_2", "«s_endpgm»", "«s_set_pc_i64» s[0:1]"],
  "keyword.control.mnemonic.wait": ["«s_waitcnt» vmcnt(0)", "«s_wait_loadcnt» 0", "«s_barrier»"],
  "support.type.mnemonic.memory.scalar": ["«s_load_dword» s0, s[0:1], 0", "«s_load_dwordx»\\n s[0:1]"],
  "support.type.mnemonic.memory.lds": ["«ds_read_b32» v0, v1"],
  "support.type.mnemonic.memory.vector": ["«global_load_b32»", "«tbuffer_load_format_x»", "«image_sample»"],
  "support.type.mnemonic.export": ["«exp» mrt0 v0, off, off, off", "«export» pos0"],

  "variable.other.register.vgpr": ["v_add_f16 «v0.l», -«v255», |«v1.h»|", "v_mov_b64 «v»[a:a+1], «v»\\n"],
  "variable.other.register.agpr": ["v_accvgpr_mov_b32 «a0», «acc1»", "ds_read_b64 «a»[0:1], v0"],
  "variable.other.constant.register.sgpr": ["s_mov_b64 [«s2»,«s3»], «s»[4:5]"],
  "variable.language.register.ttmp": ["s_mov_b64 «ttmp»[0:1], «ttmp4»"],
  "variable.language.register.special": ["s_add_u32 «m0», «vcc_lo», «src_shared_base»", "s_mov_b64 «exec», «null»"],

  "storage.modifier": [
    "buffer_load_dword v0, v1, s[0:3], 0 «offen» «offset»:4 «sc0» «noglc»",
    "v_pk_add_f16 v0, v1, v2 «op_sel»:[0,1] «clamp»",
  ],
  "constant.language": ["exp «mrt0» v0, «off»", "v_interp_mov_f32 v0, «p10», «attr0.x»"],
  "support.constant": ["s_getreg_b32 s0, hwreg(«HW_REG_MODE»)", "image_load dim:«2D_ARRAY» th:«TH_LOAD_NT»"],
  "support.function.builtin": ["s_waitcnt «vmcnt»(0) & «lgkmcnt»(1)", ".set n, «max»(a, b)"],
  "storage.modifier.specifier": ["s_add_u32 s0, s0, f«@rel32»«@lo»+4", ".type f,«@function»"],

  "constant.numeric.integer": ["s_add_u32 s0, «12», -«1»", "s_mov_b64 s[«0»:«1»], «017»"],
  "constant.numeric.hex": [".long «0xFFe0», «0ffh»"],
  "constant.numeric.binary": [".byte «0b101»"],
  "constant.numeric.float": [".float «1.0», «.5», «2e-3», «1.5E+3», «0x1.8p1»"],
  "constant.character": [".byte «';'»"],
  "string.quoted.double": ['.ascii "«a ; b // c»"'],
  "constant.character.escape": ['.ascii "a«\\"»b«\\n»"'],

  "entity.name.function.label": [
    "«main»:",
    "«.LBB0_2»: s_branch «.LBB0_2»",
    "«1»: s_branch «1b»",
    "«s_loop»:",
    "«L»\\@:",
  ],
  "variable.other.symbol.definition": ["«v_sum» = 4", ".set «k.num_vgpr», 6", "«.n»=1"],
  "variable.other.symbol": ["v_mov_b32 v[«first»:«last»], «v0_base»+«vcc_copy»+«offset»", ".long «glc», «kernel.v0»"],
  "variable.language.location": [".long «.»-start"],

  "keyword.other.directive": ["«.p2align» 8", "«.set» a, 1", "«.ident» x"],
  "keyword.other.directive.amdgpu": ["«.amdhsa_kernel» k", "«.amdgpu_metadata»\n---\n«.end_amdgpu_metadata»"],
  "keyword.control.directive": ["«.ifdef» a\n«.elseif» b\n«.endif»", "«.REPT» 4\n«.endr»", '«.include» "a.inc"'],
  "keyword.control.directive.preprocessor": ["«#if» 0\n«#  define» A\n«#endif»"],
  "storage.type.macro": ["«.macro» m\n«.endm»"],
  "entity.name.function.macro": [".macro «load» a", "«load» v0, 4", "«expand» 1"],
  "variable.parameter.macro": [
    ".macro m «a», «b»=1 «c»:vararg",
    ".irp «r», 1, 2",
    "s_load_dwordx«\\n» s[0:«\\n»-1]",
    "«\\n»«\\()»_lo = 4",
    "L«\\@»:",
  ],
  "storage.modifier.parameter": [".macro m a:«req», b:«vararg»"],

  "comment.line.semicolon": ["s_nop 0 ;« s_nop 1»", ".macro m a=1;« b»", ".amdgpu_metadata ;« starts»"],
  "comment.line.double-slash": ["s_nop 4/2 //« é»"],
  "comment.line.number-sign": ["  #« if in doubt»"],
  "comment.block": ["s_nop 1 /*« a»\n«b: »*/ + 2"],
  "meta.embedded.block.yaml": [".amdgpu_metadata\n«amdhsa.version: [1, 2]»\n.end_amdgpu_metadata"],
};

const MARKED = /«(.*?)»/g;

describe("the grammar", () => {
  for (const [scope, sources] of Object.entries(SCOPES)) {
    it(`marks ${scope}`, async () => {
      for (const source of sources) {
        const expected = [...source.matchAll(MARKED)].map(([, piece]) => piece?.trim());
        const tokens = await tokenize(source.replace(MARKED, "$1"));
        const found = tokens.filter(({ text, scopes }) => text && scopes.at(-1) === scope).map(({ text }) => text);
        assert.deepEqual(found, expected, source);
      }
    });
  }

  it("starts no comment at a # among operands", async () => {
    const tokens = await tokenize(".section .rodata,#alloc");
    assert.deepEqual(tokens.at(-1), { text: "alloc", scopes: ["variable.other.symbol"] });
  });

  it("knows every word of clang's output", async () => {
    const tokens = await tokenize(fixture("saxpy-gfx942.s"));
    const unknown = tokens.filter(
      ({ text, scopes }) =>
        /\w/.test(text) && /^(meta\.instruction|entity\.name\.function\.macro|)$/.test(scopes.at(-1) ?? ""),
    );
    assert.deepEqual(unknown, []);
    assert.ok(tokens.some(({ text }) => text === "v_fmac_f32_e32"));
  });
});
