// What the extension and the server agree on, beyond the Language Server Protocol.

export const LANGUAGE_ID = "amdgpu-asm";

export type TargetSource = "option" | "comment" | "directive" | "config" | "compile-commands" | "setting" | "none";

/** The answer to `gcnls/documentTarget`. */
export interface DocumentTarget {
  targets: string[];
  wave: 32 | 64 | null;
  source: TargetSource;
}

/** A line of `gcnls targets --format json`. */
export interface Processor {
  name: string;
  architecture: string;
  waves: number[];
  aliases: string[];
  provisional: boolean;
}
