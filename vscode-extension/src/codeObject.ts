// What can be told of a code object without reading it.

const MARKS = ["\x7fELF", "__CLANG_OFFLOAD_BUNDLE__", "CCOB"];

/** Other languages have text files that end in `.co`. */
export function isCodeObject(header: Buffer): boolean {
  return MARKS.some((mark) => header.toString("latin1").startsWith(mark));
}

export interface Question {
  text: string;
  flag: "--target" | "--entry";
  choices: string[];
}

/** What the user could choose to get past a refusal of `gcnls disasm`. */
export function questionIn(refusal: string, processors: string[]): Question | undefined {
  const count = /with --entry, from 1 to (\d+)$/.exec(refusal)?.[1];
  if (count) {
    const choices = Array.from({ length: Number(count) }, (_, index) => String(index + 1));
    return { text: "Which code object? A program has one for each source file.", flag: "--entry", choices };
  }
  const held = /it has code for (.*); choose one with --target$/.exec(refusal)?.[1]?.match(/gfx[\w:+-]+/g);
  const choices = held ?? (refusal.endsWith("`--target gfx942`") ? processors : undefined);
  return choices && { text: "Which processor?", flag: "--target", choices };
}
