import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { hasAssemblyName, hasAssociation, hasListingName, includesFile, isAmdgpuAssembly, isListing } from "../../src/detection";
import { fixture } from "../fixtures";

const AMDGPU = {
  "clang's output": fixture("saxpy-gfx942.s"),
  "a target directive alone": '\t.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"',
  "a code object v2 header": ".hsa_code_object_version 2,1\n",
  "an options comment alone": "; gcnls: target=gfx1100\n",
  "one vector instruction": "v_mov_b32 v0, 0",
  "one memory instruction": "global_load_dwordx2 v[0:1], v[2:3], off",
  "an instruction with no type in its name": "flat_atomic_add v[0:1], v2",
  "an instruction after labels": "main: 1: s_endpgm",
  "a file of macros": ".macro add a, b\n  v_add_f32 \\a, \\a, \\b\n.endm\n",
  "a C macro in a .S file": "#define CLEAR(r) v_mov_b32 r, 0\nCLEAR(v0)\n",
  "a test of the processor": ".if .amdgcn.gfx_generation_number >= 9\n.set n, 4\n.endif\n",
  "symbolic registers": ".set sum, 4\nv_add_u32 v[sum], v[sum], 1\n",
  "upper case, tabs, CRLF and a BOM": "\uFEFF\tV_MOV_B32\tv0, 0 ; é\r\n",
  "a macro with a foreign name": "mov v0, v1\ns_waitcnt vmcnt(0)\ns_endpgm\n",
  "a comment marker in a string": '.ascii "/*"\ns_endpgm\n',
  "a comment marker in a comment": "// see kernels/*.s\ns_endpgm\n",
};

const OTHER = {
  "an empty file": "",
  "directives of every architecture": ".text\n.globl main\n.set n, 4\nmain:\n",
  "a half-typed mnemonic": "v_mo",
  "x86 in AT&T syntax": fixture("x86.s"),
  "NASM data with familiar names": 'section .data\ns_name_u8 db "x"\nv_max_u32 equ 4\ns_endpgm: dd 0\n',
  "x86 host code that mentions a kernel": 'leaq .L1(%rip), %rax\n.L1: .asciz "s_endpgm .amdgcn_target"\n',
  AArch64: "f:\n  fadd v0.4s, v0.4s, v1.4s\n  fmov s0, s1\n  ret\n",
  "Arm with a familiar macro": "  push {lr}\n  v_add_f32 s0, s1\n  vadd.f32 s0, s0, s1\n  bx lr\n",
  "RISC-V": "f:\n  vadd.vv v0, v1, v2\n  addi a0, a0, 1\n  ret\n",
  PTX: ".target sm_80\nld.global.f32 %f1, [%rd1];\n",
  "AMDGPU in comments only": "; v_mov_b32 v0, 0\n// s_endpgm\n# s_endpgm\n/*\ns_endpgm\n*/\n",
  "a C++ include": 'v_add_f32(a, b);\ns_count_u32 = 0;\nasm("s_nop 0\\n"\n    "s_endpgm");\n',
};

describe("content", () => {
  for (const [name, text] of Object.entries(AMDGPU)) {
    it(`takes ${name}`, () => {
      assert.equal(isAmdgpuAssembly(text), true);
    });
  }
  for (const [name, text] of Object.entries(OTHER)) {
    it(`leaves ${name}`, () => {
      assert.equal(isAmdgpuAssembly(text), false);
    });
  }
});

describe("listings", () => {
  it("are known by the heading of llvm-objdump, or by the words on their lines", () => {
    assert.ok(isListing("\r\nk.o:\tfile format elf64-amdgpu\r\n"));
    for (const words of ["; bf800000", "// 000000000000: BF800000", "; encoding: [0x00,0x00,0x80,0xbf]"]) {
      assert.ok(isListing(`\ts_nop 0 ${words}\r\n`.repeat(4)), words);
      assert.ok(!isListing(`Pad with\n\ts_nop 0 ${words}\n`), words);
    }
    assert.ok(!isListing("a.o:\tfile format elf64-x86-64\n"));
    assert.ok(!isListing("s_nop 0\n".repeat(9)));
  });

  it("have names of their own", () => {
    assert.ok(["/k.lst", "/k.DIS", "/k.isa", "/log.txt"].every(hasListingName));
    assert.ok(!hasListingName("/k.s"));
  });
});

describe("includes", () => {
  it("finds a file by its name, in either kind of include", () => {
    const text = '  .include "lib/sizes.inc"\r\n# include <regs.inc>\n; .include "old.inc"\n';
    const paths = ["/p/lib/sizes.inc", "/p/regs.inc", "/p/old.inc", "/p/more-sizes.inc"];
    assert.deepEqual(
      paths.map((path) => includesFile(text, path)),
      [true, true, false, false],
    );
  });

  it("takes constants that AMDGPU assembly includes, but not another architecture's code", () => {
    assert.equal(isAmdgpuAssembly(".set tile, 16\n", true), true);
    assert.equal(isAmdgpuAssembly(fixture("x86.s"), true), false);
  });
});

describe("file names", () => {
  it("considers only assembly files", () => {
    const names = ["a.s", "a.S", "a.asm", "A.ASM", "a.inc", "a.hip", "a.md", "a.s.txt", "a.ts"];
    assert.deepEqual(names.filter(hasAssemblyName), ["a.s", "a.S", "a.asm", "A.ASM", "a.inc"]);
  });

  it("matches associations by name or by path, in any case", () => {
    assert.equal(hasAssociation("/home/.work/a.S", { "*.s": "arm" }), true);
    assert.equal(hasAssociation("/home/.work/boot/a.s", { "**/boot/*.{s,inc}": "arm" }), true);
    assert.equal(hasAssociation("/home/gpu/a.s", { "**/boot/*.s": "arm", "*.inc": "cpp" }), false);
  });
});
