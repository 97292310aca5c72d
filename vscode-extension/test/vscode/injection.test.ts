// The injection grammars, over the C, C++ and CUDA grammars that come with VS Code.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { describe, it } from "node:test";

import { parseRawGrammar, Registry } from "vscode-textmate";

import manifest from "../../package.json";
import { oniguruma, type Token, tokenizeWith } from "../unit/tokenizer";
import { builtInExtensions } from "./codeServer";

const HOSTS = ["source.c", "source.cpp", "source.cuda-cpp"];

function grammarFile(scope: string): string | undefined {
  const own = manifest.contributes.grammars.find(({ scopeName }) => scopeName === scope);
  if (own) {
    return path.join(__dirname, "../../../grammar", path.basename(own.path));
  }
  const isBuiltIn = [...HOSTS, "source.cpp.embedded.macro"].includes(scope);
  const name = `${scope.replace("source.", "")}.tmLanguage.json`;
  return isBuiltIn ? path.join(builtInExtensions(), "cpp/syntaxes", name) : undefined;
}

function registry(injects: boolean): Registry {
  return new Registry({
    onigLib: oniguruma,
    loadGrammar: async (scope) => {
      const file = grammarFile(scope);
      return file === undefined ? null : parseRawGrammar(await readFile(file, "utf8"), file);
    },
    getInjections: (scope) =>
      manifest.contributes.grammars
        .filter(({ injectTo }) => injects && injectTo?.includes(scope))
        .map(({ scopeName }) => scopeName),
  });
}

const [injected, plain] = [registry(true), registry(false)];
const inFunction = (statement: string) => `void f() {\n  ${statement}\n}`;

/** For each scope, statements in which every «marked» piece is a token whose innermost scope that is. */
const SCOPES: Record<string, string[]> = {
  "support.function.mnemonic.vector": [
    'asm volatile("«v_add_f32» %0, %1, %2\\n\\t«v_nop»" : "=v"(d) : "v"(a), "s"(b));',
    '__asm("«v_ad»");',
    '__asm__ __volatile__(\n"1: «v_mov_b32» %0, 0 ; why\\n" // why\n/* why */ "«v_nop»");',
    'asm(R"x(\n«v_mov_b32» %0, 0\n«v_nop»)x");',
    'asm("s_nop 0\\n\\\n«v_nop»");',
    '#define MOVE(x) \\\n  asm("«v_mov_b32» %0, 0\\n" \\\n "«v_nop»" : "=v"(x))',
    '#define MOVE "«v_mov_b32» v0, v1"',
  ],
  "keyword.control.mnemonic.wait": ['asm volatile("«s_waitcnt» vmcnt(0)" ::: "memory");'],
  "variable.parameter.operand": [
    'asm("ds_read_b64 v[«%0»:«%10»], «%[address]» offset:«%c2»");',
    'asm("v_add_f32 "\n"«%0», «%1», «%2»");',
    'asm(R"(v_mov_b32 «%0», 0)");',
  ],
  "storage.modifier": ['asm("global_load_dword %0, %1, off «offset»:%2 «glc»");'],
  "variable.other.register.vgpr": ['asm("v_mov_b32 «v1», «v2»");'],
  "constant.character.escape": ['asm("s_branch end«%=»«\\n»");'],
  "comment.line": ['asm("s_nop 0 «; v_nop %0»\\n");'],
};

const OTHERS = [
  'asm volatile("mov.u32 %0, %%laneid;" : "=r"(x));',
  'asm("movl %1, %0" : "=r"(x) : "r"(y));',
  'printf("buffer_size %d, v_max is %1$d", n); g("s_value", "v_add_f32");',
  '// asm("v_mov_b32 %0, 0");',
  'g("a \\"v_mov_b32 v0, 0\\"");',
];

for (const host of HOSTS) {
  describe(`injected into ${host}`, () => {
    const samples = Object.entries(SCOPES).flatMap(([scope, all]) => all.map((marked) => ({ scope, marked })));
    for (const { scope, marked } of samples.filter((it) => host !== "source.c" || !it.marked.includes('R"'))) {
      it(JSON.stringify(marked), async () => {
        const source = `${inFunction(marked.replace(/[«»]/g, ""))}\nint after = 1;`;
        const tokens = await tokenizeWith(injected, host, source);
        assert.deepEqual(
          tokens.filter(({ scopes }) => scopes.at(-1) === scope).map(({ text }) => text),
          [...marked.matchAll(/«(.*?)»/g)].map(([, piece]) => piece),
        );
        const tail = (all: Token[]) => all.slice(all.findIndex(({ text }) => text === "}"));
        assert.deepEqual(tail(tokens), tail(await tokenizeWith(plain, host, source)));
      });
    }

    it("changes nothing else", async () => {
      for (const source of OTHERS.map(inFunction)) {
        assert.deepEqual(await tokenizeWith(injected, host, source), await tokenizeWith(plain, host, source));
      }
    });
  });
}
