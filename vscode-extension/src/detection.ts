// Decides whether a file is AMDGPU assembly. Other architectures share its file names, so only content can tell.

import { minimatch } from "minimatch";

import { findOptionsComment } from "./targetComment";

const ASSEMBLY_FILE = /\.(?:s|asm|inc)$/i;
const LISTING_FILE = /\.(?:lst|dis|disasm|isa|objdump|txt)$/i;

const OBJDUMP_HEADING = /^\S.*:\s+file format elf64-amdgpu\s*$/m;
/** The machine words beside an instruction, as llvm-objdump, Mesa and llvm-mc write them. */
const WORDS = /\/\/ [\da-f]{8,16}: [\da-f]{8}|; [\da-f]{8}(?: [\da-f]{8})*\s*$|; encoding: \[/i;
/** Fewer may be quoted in someone's notes. */
const MIN_LISTED_LINES = 4;

/** Strings come first, so that a comment marker inside one is passed over. */
const STRING_OR_COMMENT = /"[^"\n]*"|\/\*[^]*?(?:\*\/|$)|(?:;|\/\/).*/g;
const INCLUDE = /^[ \t]*[.#][ \t]*include[ \t]*["<](?:[^">\n]*[/\\])?([^">\n/\\]+)[">]/gim;
const C_MACRO_HEAD = /^#\s*define\s+\w+(?:\([^)]*\))?\s*/;
const LABELS = /^(?:[\w.$]+:\s*)+/;

const AMDGPU_DIRECTIVE = /^\.(?:amdgcn_target|amdhsa_\w+|amdgpu_\w+|amd_kernel_code_t|hsa_code_object_\w+)(?:\s|$)/;
const AMDGPU_SYMBOL = /\.amdgcn\.(?:gfx_generation|next_free)_|\.option\.machine_version_|\b__(?:amdgcn|gfx\d\w*)__/;
const AMDGPU_CONTROL = /^s_(?:endpgm|waitcnt|wait_\w+cnt|barrier|nop|branch|cbranch_\w+)$/;
const AMDGPU_FAMILY = /^(?:[sv]|ds|flat|global|scratch|t?buffer|image)_/;
const AMDGPU_DATA_TYPE = /_(?:(?:[biuf]|bf)(?:8|16|24|32|64|96|128|256|512)|dword(?:x\d+)?|format|sample)(?:_|$)/;
const REGISTER_RANGE = /\b[sv]\[/;

/** What follows the name of a variable or a function, in other assemblers and in C. */
const DEFINITION = /^(?:[=:(]|(?:equ|d[bwdq]|res[bwdq]|times|proc|endp|macro)\b)/;

/** Common x86, Arm and RISC-V mnemonics. */
const FOREIGN_MNEMONIC =
  /^(?:v?mov\w*|(?:push|pop|lea|call|ret|add|sub|xor|cmp)[lqiw]?|j(?:mp|n?[ez])|ld[rp1]?|st[rp1]|b[lx]|[ls]w|sd|li)$/;

export function hasAssemblyName(path: string): boolean {
  return ASSEMBLY_FILE.test(path);
}

/** Most files of these names are something else, so only a listing counts there. */
export function hasListingName(path: string): boolean {
  return LISTING_FILE.test(path);
}

/** Whether the text is the output of a disassembler or a driver. */
export function isListing(text: string): boolean {
  const instructions = text.split("\n").filter((line) => AMDGPU_FAMILY.test(line.trimStart()));
  return OBJDUMP_HEADING.test(text) || instructions.filter((line) => WORDS.test(line)).length >= MIN_LISTED_LINES;
}

/** Whether the `files.associations` setting gives the file a language. VS Code ignores case there. */
export function hasAssociation(path: string, associations: Record<string, string>): boolean {
  return Object.keys(associations).some((glob) => minimatch(path, glob, { matchBase: true, nocase: true, dot: true }));
}

/** Whether the text includes a file with the name of `path`, in whatever folder. */
export function includesFile(text: string, path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return [...text.matchAll(INCLUDE)].some((match) => match[1] === name);
}

/** A file of constants shows no architecture, so an include between it and AMDGPU assembly counts as a sign. */
export function isAmdgpuAssembly(text: string, isLinkedToAmdgpu = false): boolean {
  if (isListing(text)) {
    return true;
  }
  let amdgpu = isLinkedToAmdgpu || findOptionsComment(text) ? 1 : 0;
  let foreign = 0;
  for (const line of text.replace(STRING_OR_COMMENT, " ").toLowerCase().split("\n")) {
    const statement = line.trim().replace(C_MACRO_HEAD, "").replace(LABELS, "");
    if (AMDGPU_DIRECTIVE.test(statement) || AMDGPU_SYMBOL.test(statement)) {
      return true;
    }
    const name = /^\w*/.exec(statement)?.[0] ?? "";
    const operands = statement.slice(name.length).trimStart();
    if (DEFINITION.test(operands)) {
      continue;
    }
    if (isAmdgpuInstruction(name, operands)) {
      amdgpu++;
    } else if (FOREIGN_MNEMONIC.test(name)) {
      foreign++;
    }
  }
  // A macro may carry any name, on either side, so one odd line does not decide.
  return amdgpu > foreign;
}

/** A prefix such as `v_` is common in anyone's names, so it counts only with a second sign. */
function isAmdgpuInstruction(name: string, operands: string): boolean {
  const hasSecondSign = AMDGPU_DATA_TYPE.test(name) || REGISTER_RANGE.test(operands);
  return AMDGPU_CONTROL.test(name) || (AMDGPU_FAMILY.test(name) && hasSecondSign);
}
