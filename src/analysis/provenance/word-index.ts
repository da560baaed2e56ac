import { addTo } from "../../../core/model/index.js";
import { matchAt } from "../language/text.js";
import type { Mention, Passage } from "./passages.js";

/** Scripts written without spaces are matched character by character. */
const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Thai}";
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+|\\p{N}+`, "gu");
const ASCII_WORD = /[A-Za-z]+|\d+/g;
const DIGITS = new Map(
  "zero one two three four five six seven eight nine ten".split(" ").map((word, n) => [word, `${n}`]),
);
/** How many places are tried for a word that is everywhere. */
const MOST_TRIES = 500;

const wordPatternFor = (text: string) => (/[\u00c0-\u1fff\u2c00-\ud7ff]/.test(text) ? WORD : ASCII_WORD);

function normal(word: string): string {
  const lower = word.toLowerCase();
  return DIGITS.get(lower) ?? lower;
}

export type Filter = (mention: Mention) => boolean;

/** Finds runs of words, whatever their case and the punctuation between them. */
export class WordIndex {
  private readonly words: string[] = [];
  private readonly passages: Passage[] = [];
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private readonly places = new Map<string, number[]>();

  add(passage: Passage): void {
    const { text } = passage;
    const pattern = wordPatternFor(text);
    for (let match = matchAt(pattern, text, 0); match; match = pattern.exec(text)) {
      const { 0: found, index } = match;
      const word = normal(found);
      addTo(this.places, word, this.words.length);
      this.words.push(word);
      this.passages.push(passage);
      this.starts.push(index);
      this.ends.push(index + found.length);
    }
  }

  /** Where the words of `text` last stood in this order. */
  phrase(text: string, accepts: Filter): Mention | undefined {
    const wanted = text.match(wordPatternFor(text))?.map(normal) ?? [];
    let rarest: { offset: number; places: number[] } | undefined;
    for (const [offset, word] of wanted.entries()) {
      const places = this.places.get(word);
      if (!places) return undefined;
      if (!rarest || places.length < rarest.places.length) rarest = { offset, places };
    }
    const offset = rarest?.offset ?? 0;
    const place = rarest?.places.slice(-MOST_TRIES).findLast((at) => {
      const first = at - offset;
      const last = first + wanted.length - 1;
      const isThere = this.isOnePassage(first, last) && wanted.every((word, n) => this.words[first + n] === word);
      return isThere && accepts(this.mention(first, last));
    });
    return place === undefined ? undefined : this.mention(place - offset, place - offset + wanted.length - 1);
  }

  /** Where words stand that spell `key` when run together, as "(555) 123 4567" and "A B 12" do. */
  spelled(key: string, accepts: Filter): Mention | undefined {
    for (let length = key.length; length > 0; length--) {
      for (const first of this.places.get(key.slice(0, length))?.slice(-MOST_TRIES) ?? []) {
        let [last, covered] = [first, length];
        while (covered < key.length && key.startsWith(this.words[last + 1] ?? " ", covered)) {
          covered += this.words[++last]?.length ?? 0;
        }
        if (covered === key.length && this.isOnePassage(first, last) && this.standsApart(first, last, key)) {
          const mention = this.mention(first, last);
          if (accepts(mention)) return mention;
        }
      }
    }
    return undefined;
  }

  private isOnePassage(first: number, last: number): boolean {
    return this.passages[first] !== undefined && this.passages[first] === this.passages[last];
  }

  /** `AB12` is not found in `AB12C`, though the digits of an id may be given without its prefix. */
  private standsApart(first: number, last: number, key: string): boolean {
    const joins = (at: number) => this.isOnePassage(at, at + 1) && this.ends[at] === this.starts[at + 1];
    return !joins(last) && (!joins(first - 1) || /^\d/.test(key));
  }

  private mention(first: number, last: number): Mention {
    return { passage: this.passages[first] as Passage, start: this.starts[first] ?? 0, end: this.ends[last] ?? 0 };
  }
}
