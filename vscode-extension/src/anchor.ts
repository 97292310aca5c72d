// Keeps a place in a text through its edits.

interface Change {
  rangeOffset: number;
  rangeLength: number;
  text: string;
}

/** Text typed at the place pushes it on. If the place is replaced, it stays within the new text. */
export function follow(offset: number, changes: readonly Change[]): number {
  return changes.reduce(
    (at, { rangeOffset, rangeLength, text }) =>
      rangeOffset + rangeLength <= at ? at + text.length - rangeLength : Math.min(at, rangeOffset + text.length),
    offset,
  );
}
