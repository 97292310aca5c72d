import assert from "node:assert/strict";
import { it } from "node:test";

import { questionIn } from "../../src/codeObject";

it("a refusal of the disassembler becomes a question, if a choice would help", () => {
  const ask = (refusal: string) => {
    const question = questionIn(`gcnls: gfx900.co: ${refusal}`, ["gfx600", "gfx700"]);
    return question && [question.flag, ...question.choices].join(" ");
  };
  assert.equal(ask("it has code for gfx90a:xnack+, gfx1100; choose one with --target"), "--target gfx90a:xnack+ gfx1100");
  assert.equal(ask("choose among its code objects for gfx942 with --entry, from 1 to 3"), "--entry 1 2 3");
  assert.equal(ask("raw code names no processor; give one, as in `--target gfx942`"), "--target gfx600 gfx700");
  assert.equal(ask("the file is empty"), undefined);
});
