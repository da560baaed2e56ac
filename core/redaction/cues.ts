import type { Rule } from "./rules/rule.js";

// Each character falls in one of 32 classes, so three of them make a 15-bit index. Class 0 is everything else.
const CLASSES = [..."abcdefghijklmnopqrstuvwxyz"].map((letter) => letter + letter.toUpperCase());
CLASSES.push("0123456789", "-_.", "@", "+(", ":=");
const CLASS_OF = new Uint8Array(1 << 16);
for (const [index, members] of CLASSES.entries()) {
  for (const member of members) CLASS_OF[member.charCodeAt(0)] = index + 1;
}
const EVERY_CLASS = Array.from({ length: 32 }, (_, index) => index);

const classesOf = (character = "?") => (character === "?" ? EVERY_CLASS : [CLASS_OF[character.charCodeAt(0)] ?? 0]);

/**
 * Finds where any rule's cue occurs, with two table look-ups a character however many rules there are. One
 * expression with all the cues as alternatives was several times slower.
 */
export class CueTable {
  /** For each three classes, an index into `#groups`; 0 where no rule has that cue. */
  readonly #slots = new Uint16Array(1 << 15);
  readonly #groups: number[][] = [[]];

  constructor(rules: Rule[]) {
    for (const [rule, { cues }] of rules.entries()) {
      const extended = new Map<number, number>();
      for (const slot of new Set(cues.flatMap(slotsOf))) {
        const group = this.#slots[slot] as number;
        if (!extended.has(group)) extended.set(group, this.#groups.push([...(this.#groups[group] ?? []), rule]) - 1);
        this.#slots[slot] = extended.get(group) as number;
      }
    }
  }

  /** Calls `visit` with the indexes of the rules cued at each place. A cue may start one place before the text. */
  search(text: string, visit: (rules: number[], at: number) => void): void {
    for (let start = 0; start < text.length; start += CHUNK) {
      // With the two characters before it, where a cue may begin.
      const from = Math.max(start - 2, 0);
      const length = load(text, from, Math.min(start + CHUNK, text.length));
      const count = findCues(this.#slots, CLASS_OF, CHARACTERS, length);
      for (let hit = 0; hit < count; hit += 2) {
        const last = from + (HITS[hit] as number);
        if (last >= Math.max(start, 1)) visit(this.#groups[HITS[hit + 1] as number] as number[], last - 2);
      }
    }
  }
}

// Scratch space for one search at a time: no rule starts another.
const CHUNK = 4096;
const CHARACTERS = new Uint16Array(CHUNK + 8);
const CHARACTER_BYTES = Buffer.from(CHARACTERS.buffer);
/** Pairs of a cue's last index and its group. */
const HITS = new Uint16Array(2 * CHARACTERS.length);

function load(text: string, from: number, to: number): number {
  if (to - from > 32) CHARACTER_BYTES.write(text.slice(from, to), "utf16le");
  else for (let index = from; index < to; index++) CHARACTERS[index - from] = text.charCodeAt(index);
  return to - from;
}

/** Four characters a step from a typed array, which takes about half the time of `charCodeAt` on each. */
function findCues(slots: Uint16Array, classOf: Uint8Array, characters: Uint16Array, length: number): number {
  let count = 0;
  let recent = 0;
  for (let index = 0; index < length; index += 4) {
    recent =
      (recent << 20) |
      ((classOf[characters[index] as number] as number) << 15) |
      ((classOf[characters[index + 1] as number] as number) << 10) |
      ((classOf[characters[index + 2] as number] as number) << 5) |
      (classOf[characters[index + 3] as number] as number);
    const any =
      (slots[(recent >> 15) & 0x7fff] as number) |
      (slots[(recent >> 10) & 0x7fff] as number) |
      (slots[(recent >> 5) & 0x7fff] as number) |
      (slots[recent & 0x7fff] as number);
    if (any === 0) continue;
    for (let step = 0; step < 4 && index + step < length; step++) {
      const group = slots[(recent >> (15 - 5 * step)) & 0x7fff] as number;
      if (group === 0) continue;
      HITS[count++] = index + step;
      HITS[count++] = group;
    }
  }
  return count;
}

function slotsOf([first, second, third]: string): number[] {
  return classesOf(first).flatMap((a) =>
    classesOf(second).flatMap((b) => classesOf(third).map((c) => (a << 10) | (b << 5) | c)),
  );
}
