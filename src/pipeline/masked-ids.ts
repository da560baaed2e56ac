// A masked user id is the original with a keyed digest in place of each part that some policy masked. So whether it
// stands for a given id can be told without knowing that policy, or the release whose rules it used.
import { unescape as unescapeUrl } from "node:querystring";
import { cached } from "../../core/model/index.js";
import { keyedDigest, type MaskType, marker } from "../../core/redaction/index.js";

const MASKED_PART = /\[REDACTED:([a-z_]+):id=([0-9a-f]{12})\]/;
/** Of a part and of the text that touches it, since every pair of their ends is tried. */
const LONGEST_JOINED = 128;

export const isMaskedId = (id: string) => MASKED_PART.test(id);

/** Tells whether a masked id was made from `original`. `mask` gives an id as the present policy stores it. */
export function masksOf(original: string, salt: string, mask: (id: string) => string): (masked: string) => boolean {
  // The redactor reads through URL escapes.
  const spellings = (text: string) => new Set([text, unescapeUrl(text)]);
  const tailsFrom = cached((start: number) => {
    const [word = ""] = original.slice(start, start + LONGEST_JOINED).split(/\s/);
    return Array.from({ length: word.length }, (_, last) => word.slice(0, last + 1)).flatMap((tail) =>
      [...new Set([...spellings(tail), mask(tail)])].map((text) => ({ text, end: start + tail.length })),
    );
  });
  /** The digests that a part may have been given, each with the end of what it stands for. */
  const digestsOf = (type: MaskType, part: string, end: number): [string, number][] => {
    const digest = keyedDigest(type === "email" ? part.toLowerCase() : part, salt);
    // A marker such as `secret:id=…` reads as a named secret, and is masked again with the text that touches it.
    const tails = type === "email" || part.length > LONGEST_JOINED ? [] : tailsFrom(end);
    const joined = (tail: string) => keyedDigest(marker(type, `id=${digest}`) + tail, salt);
    return [[digest, end], ...tails.map((tail): [string, number] => [joined(tail.text), tail.end])];
  };
  /** By its digest, where each part of a type that starts at a place ends. */
  const endsOf = cached((type: MaskType) =>
    cached((start: number) => {
      const ends = Array.from({ length: original.length - start }, (_, last) => start + last + 1);
      const partsTo = (end: number) => [...spellings(original.slice(start, end))];
      return new Map(ends.flatMap((end) => partsTo(end).flatMap((part) => digestsOf(type, part, end))));
    }),
  );
  return (masked) => {
    const pieces = masked.split(MASKED_PART);
    let at: number | undefined = 0;
    for (let next = 0; next < pieces.length; next += 3) {
      const [text = "", type, digest = ""] = pieces.slice(next, next + 3);
      if (at === undefined || !original.startsWith(text, at)) return false;
      at += text.length;
      if (type) at = endsOf(type as MaskType)(at).get(digest);
    }
    return at === original.length;
  };
}
