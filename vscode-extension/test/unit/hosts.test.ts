import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { mayHoldAmdgpuAsm, nearestLanguage } from "../../src/hosts";

describe("a host file", () => {
  for (const text of [
    'asm volatile("v_ad',
    '__asm("s_waitcnt lgkmcnt(0)");',
    '#define ADD "v_add_f32 %0, %1, %2"\nasm(ADD);',
    'asm(R"(\r\n  S_MOV_B32 m0, 0\r\n)");',
    'asm(NAME " %0" : "=v"(x));',
    'call void asm sideeffect "s_nop 0", ""()',
    'tl.inline_asm_elementwise(asm="v_exp_f32 $0, $1",',
    'asm!("{}", in(vgpr32) x)',
  ]) {
    it(`needs the server: ${JSON.stringify(text)}`, () => {
      assert.ok(mayHoldAmdgpuAsm(text));
    });
  }

  for (const text of [
    'int v_max = s_count; puts("v_add_f32 v0, v1, v2");',
    'asm("mov.u32 %0, %%laneid;" : "=r"(v_lane)); f(global_id, "buffer_size");',
    'asm("movl %1, %0" : "=a"(s_value));\nglobal_count = 1;',
    "tl.inline_asm_elementwise('ex2.approx.f32 $0, $1;', '=f,f', [v_ptr])",
  ]) {
    it(`does not need it: ${JSON.stringify(text)}`, () => {
      assert.ok(!mayHoldAmdgpuAsm(text));
    });
  }

  it("gets the nearest language, unless it is Lisp", () => {
    assert.equal(nearestLanguage("a.HIP", ""), "cpp");
    assert.equal(nearestLanguage("a.cl", "kernel void f() {}"), "c");
    assert.equal(nearestLanguage("a.cl", "(defun kernel (x) #'car)"), undefined);
  });
});
