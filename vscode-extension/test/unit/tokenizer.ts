// Runs the TextMate grammar in the engine that VS Code uses.

import { readFile } from "node:fs/promises";
import path from "node:path";

import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const GRAMMAR = path.join(__dirname, "../../../grammar/amdgpu-asm.tmLanguage.json");

/** Like VS Code's YAML grammar, this one stays inside a document once it has met `---`. */
const YAML = { scopeName: "source.yaml", patterns: [{ name: "meta.document.yaml", begin: "---", end: "(?!)" }] };

async function loadOniguruma() {
  await loadWASM(await readFile(require.resolve("vscode-oniguruma/release/onig.wasm")));
  return { createOnigScanner, createOnigString };
}

export const oniguruma = loadOniguruma();

const assembly = new Registry({
  onigLib: oniguruma,
  loadGrammar: async (scope) =>
    parseRawGrammar(scope === YAML.scopeName ? JSON.stringify(YAML) : await readFile(GRAMMAR, "utf8"), "grammar.json"),
});

export interface Token {
  text: string;
  /** Outermost first, without the language's suffix. */
  scopes: string[];
}

export function tokenize(source: string): Promise<Token[]> {
  return tokenizeWith(assembly, "source.amdgpu-asm", source);
}

export async function tokenizeWith(registry: Registry, language: string, source: string): Promise<Token[]> {
  const grammar = await registry.loadGrammar(language);
  if (!grammar) {
    throw new Error(`cannot load ${language}`);
  }
  let state = INITIAL;
  return source.split(/\r?\n/).flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => ({
      text: line.slice(startIndex, endIndex).trim(),
      scopes: scopes.slice(1).map((scope) => scope.replace(/\.amdgpu-asm$/, "")),
    }));
  });
}
