import { cached } from "../model/index.js";
import { ESCAPE_STARTS } from "./escapes.js";
import type { Rule, Scan } from "./rules/rule.js";

// Each character falls in one of 32 classes, so three of them make a 15-bit index. Class 0 is everything else.
const CLASSES = [..."abcdefghijklmnopqrstuvwxyz"].map((letter) => letter + letter.toUpperCase());
CLASSES.push("0123456789", "-_.", "@", ":=", "+(");
const CLASS_OF = new Uint8Array(256);
for (const [index, members] of CLASSES.entries()) {
  for (const member of members) CLASS_OF[member.charCodeAt(0)] = index + 1;
}
/** How many characters are compared after a cue's first three. */
const TAIL = 6;
const ANY = "?".charCodeAt(0);
const DIGIT = 27;
/** No number with fewer digits is masked for its own sake. */
const LEAST_DIGITS = 7;
/** A character's class, and above it what it counts for: a digit 1, and the start of an escape enough by itself. */
const KIND_OF = CLASS_OF.map((its) => (its === DIGIT ? its | (1 << 5) : its));
for (const start of ESCAPE_STARTS) KIND_OF[start.charCodeAt(0)] = LEAST_DIGITS << 5;
/** Text is read as one byte a character. That makes these into letters and digits, unlike curly quotes and dashes. */
const WIDE = /[^\0-\xff\u2000-\u201f][^\0-\xff]*/g;

// Scratch space for one search at a time: no rule starts another.
const CHUNK = 4096;
/** The characters before a chunk, where a cue may begin, and after it. */
const [BEHIND, AHEAD] = [2, 16];
const BYTES = Buffer.alloc(BEHIND + CHUNK + 2 * AHEAD);
const VIEW = new DataView(BYTES.buffer, BYTES.byteOffset, BYTES.length);
const HITS = new Uint16Array(CHUNK);

/** One of the cues that start with the same three classes. */
interface Entry {
  rule: number;
  /** The classes of its tail, and which of their bits count. */
  tail: number;
  mask: number;
  startsWord: boolean;
  next: Entry | undefined;
}

/** The classes of any two bytes, the first in the low half of the index. */
function pairClasses(): Uint16Array {
  const table = new Uint16Array(1 << 16);
  const firsts = Uint16Array.from(CLASS_OF);
  const rowOf = cached((second: number) => firsts.map((first) => (first << 5) | second));
  for (const [byte, second] of CLASS_OF.entries()) table.set(rowOf(second), byte << 8);
  return table;
}

/**
 * Runs each rule where one of its cues occurs, with one table look-up a character however many rules there are. One
 * expression with all the cues as alternatives was several times slower.
 */
export class CueTable {
  readonly #rules: Rule[];
  readonly #pairs = pairClasses();
  /** A bit for each four classes that a cue has at an even place: the last three are the index, the first the bit. */
  readonly #windows = new Int32Array(1 << 15);
  /** For each three classes, twice an index into `#entries`, plus 1 unless they are only the start of a number. */
  readonly #slots = new Uint16Array(1 << 15);
  readonly #entries: (Entry | undefined)[] = [undefined];
  /** Letters of other scripts have no classes, so their cues are found by an expression. */
  readonly #wide: { rule: Rule; cues: RegExp }[] = [];
  /** Where each rule may next run, counted through all the texts so far so that it need not be cleared for each. */
  readonly #resumeAt: Float64Array;
  readonly #offset = new Float64Array(1);

  constructor(rules: Rule[]) {
    this.#rules = rules;
    this.#resumeAt = new Float64Array(rules.length).fill(-1);
    rules.forEach((rule, index) => {
      const wide: string[] = [];
      for (const cue of rule.cues) {
        if (/[^\0-\xff]/.test(cue)) wide.push(cue);
        else this.#add(cue, index, rule);
      }
      if (wide.length > 0) this.#wide.push({ rule, cues: new RegExp(wide.join("|"), "gi") });
    });
  }

  #add(cue: string, rule: number, { isNumber, startsWord = false }: Rule): void {
    // The classes of its first five characters, and of its tail, with the bits of each that may be anything.
    let [head, openHead, tail, openTail] = [0, 0, 0, 0];
    for (let index = 0; index < 3 + TAIL; index++) {
      const code = index < cue.length ? cue.charCodeAt(index) : ANY;
      tail = (tail << 5) | (CLASS_OF[code] as number);
      openTail = (openTail << 5) | (code === ANY ? 31 : 0);
      if (index === 4) [head, openHead] = [tail, openTail];
    }
    // One window for a cue that starts at an even place, and one for an odd place.
    this.#addWindow(head >> 5, openHead >> 5);
    if (cue.length > 4) this.#addWindow(head, openHead);
    else this.#addWindow(head >> 10, (openHead >> 10) | (31 << 15));

    const mask = ~openTail & (2 ** (5 * TAIL) - 1);
    let last = -1;
    // Every combination of the open bits.
    for (let open = openHead >> 10, bits = open; bits >= 0; bits = bits ? (bits - 1) & open : -1) {
      const slot = this.#slots[(head >> 10) | bits] as number;
      if (slot !== last)
        this.#entries.push({ rule, tail: tail & mask, mask, startsWord, next: this.#entries[slot >> 1] });
      last = slot;
      this.#slots[(head >> 10) | bits] = ((this.#entries.length - 1) << 1) | (isNumber ? slot & 1 : 1);
    }
  }

  #addWindow(classes: number, openBits: number): void {
    const first = (openBits >> 15) & 1 ? -1 : 1 << (classes >> 15);
    for (let open = openBits & 0x7fff, bits = open; bits >= 0; bits = bits ? (bits - 1) & open : -1) {
      const index = (classes & 0x7fff) | bits;
      this.#windows[index] = (this.#windows[index] as number) | first;
    }
  }

  /** True only where `search` would find nothing and there is no escape. Several times quicker on a short text. */
  isPlain(text: string): boolean {
    const kinds = KIND_OF;
    const slots = this.#slots;
    let head = 0;
    let any = 0;
    let total = 0;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      const kind = code > 0xff ? LEAST_DIGITS << 5 : (kinds[code] as number);
      total += kind >> 5;
      head = ((head << 5) | (kind & 31)) & 0x7fff;
      any |= slots[head] as number;
    }
    return total < LEAST_DIGITS && ((any | (slots[(head << 5) & 0x7fff] as number)) & 1) === 0;
  }

  /**
   * A cue may start one place before the text, and end after it. This is one long function on purpose: V8 compiles a
   * shorter one again inside each of its callers, which in a short process costs more than all the searching.
   */
  // biome-ignore lint/complexity/noExcessiveCognitiveComplexity: see above
  search(scan: Scan): void {
    const { text } = scan;
    const bytes = BYTES;
    const classOf = CLASS_OF;
    const resumeAt = this.#resumeAt;
    const offset = this.#offset[0] as number;
    this.#offset[0] = offset + text.length + 2;
    let isWide = false;
    for (let start = 0; start <= text.length; start += CHUNK) {
      const length = Math.min(text.length - start + 1, CHUNK);
      if (load(text, start)) isWide = true;
      const count = findWindows(this.#windows, this.#pairs, VIEW, length, HITS);
      let index = 1;
      let numbersFrom = 0;
      for (let hit = 0; hit < count; hit++) {
        // A cue starts at its window or next to it.
        const window = HITS[hit] as number;
        index = Math.max(index, window - 1);
        let head = ((classOf[bytes[index] as number] as number) << 5) | (classOf[bytes[index + 1] as number] as number);
        for (const last = Math.min(window + 1, length); index <= last; index++) {
          head = ((head << 5) | (classOf[bytes[index + 2] as number] as number)) & 0x7fff;
          const slot = this.#slots[head] as number;
          if (slot === 0) continue;
          if ((slot & 1) === 0) {
            if (index >= numbersFrom) numbersFrom = endOfShortNumber(bytes, index + 1);
            if (index < numbersFrom) continue;
          }
          const at = start - BEHIND + index;
          const before = classOf[bytes[index - 1] as number] as number;
          const isInWord = before > 0 && before <= DIGIT;
          let tail = 0;
          for (let step = 3; step < 3 + TAIL; step++)
            tail = (tail << 5) | (classOf[bytes[index + step] as number] as number);
          for (let entry = this.#entries[slot >> 1]; entry !== undefined; entry = entry.next) {
            if ((tail & entry.mask) !== entry.tail || (isInWord && entry.startsWord)) continue;
            if (offset + at < (resumeAt[entry.rule] as number)) continue;
            resumeAt[entry.rule] = offset + (this.#rules[entry.rule] as Rule).check(scan, at);
          }
        }
      }
    }
    if (isWide) this.#searchWide(scan);
  }

  #searchWide(scan: Scan): void {
    for (const { rule, cues } of this.#wide) {
      cues.lastIndex = 0;
      for (let cue = cues.exec(scan.text); cue; cue = cues.exec(scan.text)) {
        cues.lastIndex = Math.max(cues.lastIndex, rule.check(scan, cue.index));
      }
    }
  }
}

/** Fills `BYTES` with the chunk at `start`, and tells whether it had letters of other scripts. */
function load(text: string, start: number): boolean {
  const at = start === 0 ? BEHIND : 0;
  const part = text.slice(start - BEHIND + at, start + CHUNK + AHEAD);
  BYTES[0] = BYTES[1] = 0;
  const end = at + BYTES.write(part, at, part.length, "latin1");
  for (let index = end; index < end + AHEAD; index += 4) VIEW.setInt32(index, 0);
  // V8 answers at once for a string that it holds as bytes.
  let hasLetters = false;
  for (WIDE.lastIndex = 0; WIDE.test(part); ) {
    for (let index = WIDE.lastIndex - 1; index >= 0 && part.charCodeAt(index) > 0xff; index--) {
      const code = part.charCodeAt(index);
      BYTES[at + index] = 0;
      if (code < 0x2000 || (code >= 0x3040 && code < 0xd800)) hasLetters = true;
    }
  }
  return hasLetters;
}

/** The commonest number with seven digits: `20yy-mm-dd`, and then neither a digit nor a dash. */
function isDate(bytes: Uint8Array, at: number): boolean {
  if (bytes[at + 4] !== 45 || bytes[at + 7] !== 45 || bytes[at] !== 50 || bytes[at + 1] !== 48) return false;
  for (let step = 2; step <= 10; step++) {
    const isDigit = CLASS_OF[bytes[at + step] as number] === DIGIT;
    if (isDigit === (step === 4 || step === 7 || step === 10)) return false;
  }
  return bytes[at + 10] !== 45;
}

/** Where the digits from `at` on end, with at most three other characters between any two; 0 if there are enough. */
function endOfShortNumber(bytes: Uint8Array, at: number): number {
  if (isDate(bytes, at)) return at + 9;
  let end = at;
  for (let index = at, digits = 0; index - end <= 3; index++) {
    if (index >= BEHIND + CHUNK + AHEAD) return 0;
    const code = bytes[index] as number;
    if (code >= 65 && code <= 122) break;
    if (code < 48 || code > 57) continue;
    if (++digits === LEAST_DIGITS) return 0;
    end = index + 1;
  }
  return end - 1;
}

/** Lists the even places, up to `length` and a little further, whose four bytes may be part of a cue. */
function findWindows(
  windows: Int32Array,
  pairs: Uint16Array,
  view: DataView,
  length: number,
  hits: Uint16Array,
): number {
  let count = 0;
  let recent = pairs[view.getUint16(0, true)] as number;
  for (let index = 0; index <= length + 1; index += 4) {
    const four = view.getInt32(index + 2, true);
    recent = ((recent & 0x3ff) << 20) | ((pairs[four & 0xffff] as number) << 10) | (pairs[four >>> 16] as number);
    // A shift reads only the low five bits of its count.
    const first = (windows[(recent >> 10) & 0x7fff] as number) >> (recent >> 25);
    const second = (windows[recent & 0x7fff] as number) >> (recent >> 15);
    if (((first | second) & 1) === 0) continue;
    if (first & 1) hits[count++] = index;
    if (second & 1) hits[count++] = index + 2;
  }
  return count;
}
