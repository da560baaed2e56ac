/** Text with its escapes read, and the way back to the original. */
export interface Unescaped {
  text: string;
  /** Where the character at `index` starts in the original. */
  originOf(index: number): number;
}

// Any number of backslashes, because each level of JSON inside JSON doubles them. Escaped quotes are left: their
// backslashes tell which level they belong to. `\token` and `\npm_` are more likely a backslash and a word.
const BACKSLASH = String.raw`\\(?<!\\\\)\\*(?:u[\da-fA-F]{4}|(?!token|npm_)[nrtbf/])`;
const URL_ESCAPES = String.raw`%(?:25){0,4}(?:0[9aAdD]|2[\da-fA-F]|3[a-fA-F]|40|[57][b-dB-D])`;
const TERMINAL_ESCAPE = "\x1b";
const COLOUR = String.raw`(?:${TERMINAL_ESCAPE}|\\(?<!\\\\)\\*(?:u001[bB]|x1[bB]|033))\[[\d;]{0,20}[mK]`;
/** The forms of ASCII that East Asian keyboards type, apart from quotes, brackets and what ends a clause. */
const FULL_WIDTH = /[＋－．０-９＠Ａ-Ｚ＿ａ-ｚ]/;
const ENTITIES: Record<string, string> = { "&quot;": "'", "&#39;": "'", "&amp;": "&", "&#64;": "@", "&#x40;": "@" };
const ESCAPES = new RegExp([COLOUR, BACKSLASH, URL_ESCAPES, ...Object.keys(ENTITIES)].join("|"), "g");
const WITH_FULL_WIDTH = new RegExp(`${ESCAPES.source}|${FULL_WIDTH.source}`, "g");
export const ESCAPE_STARTS = ["\\", "%", "&", TERMINAL_ESCAPE];

/** Parts words as a space does, but does not end a value: `password=two%20words`. */
const SOFT_SPACE = "\u00a0";

function characterOf(sequence: string): string {
  if (sequence.length === 1) return sequence.normalize("NFKC");
  if (sequence[0] === "&") return ENTITIES[sequence] as string;
  if (sequence.includes("[")) return SOFT_SPACE;
  if (sequence[0] === "%") {
    const character = String.fromCharCode(Number.parseInt(sequence.slice(-2), 16));
    return "@:=+/?.-()".includes(character) ? character : SOFT_SPACE;
  }
  if (sequence.at(-5) === "u") return String.fromCharCode(Number.parseInt(sequence.slice(-4), 16));
  const letter = sequence.at(-1);
  if (letter === "/") return letter;
  return letter === "n" || letter === "r" ? "\n" : SOFT_SPACE;
}

const mayHaveEscapes = (text: string) =>
  text.includes("\\") || text.includes("%") || text.includes("&") || text.includes(TERMINAL_ESCAPE);

/** Reads JSON, URL, HTML and terminal escapes, so that rules need not know them. Undefined when there are none. */
export function readEscapes(original: string): Unescaped | undefined {
  const hasFullWidth = /[＋-ｚ]/.test(original);
  if (!hasFullWidth && !mayHaveEscapes(original)) return undefined;
  const positions: number[] = [];
  const shifts: number[] = [];
  let shift = 0;
  const text = original.replace(hasFullWidth ? WITH_FULL_WIDTH : ESCAPES, (sequence: string, index: number) => {
    positions.push(index - shift);
    shift += sequence.length - 1;
    shifts.push(shift);
    return characterOf(sequence);
  });
  if (positions.length === 0) return undefined;

  const originOf = (index: number) => {
    let [low, high] = [0, positions.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((positions[middle] as number) < index) low = middle + 1;
      else high = middle;
    }
    return index + (shifts[low - 1] ?? 0);
  };
  return { text, originOf };
}
