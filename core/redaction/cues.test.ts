import fc from "fast-check";
import { expect, it } from "vitest";
import { CueTable } from "./cues.js";
import { KeyClassifier } from "./keys.js";
import type { Rule } from "./rules/rule.js";

/** Each cue, with an expression for where it starts in a text that has a space put before it and two after. */
const CUES: [Pick<Rule, "cues" | "isNumber" | "startsWord">, RegExp][] = [
  [{ cues: ["pw"] }, /pw/gi],
  [{ cues: ["key:"] }, /key[:=]/gi],
  [{ cues: ["secret"] }, /secret/gi],
  [{ cues: ["?@?"] }, /(?=.@)/gs],
  [{ cues: ["sk-"], startsWord: true }, /(?<![a-z\d])sk[-_.]/gi],
  [{ cues: [" 00"], isNumber: true }, /[^\w.@:=+(-](?=\d{7})/g],
  [{ cues: ["пароль"] }, /пароль/gi],
];
const PIECES = [
  "pw",
  "Key=",
  "SECRET",
  "@",
  "sk_",
  " 1234567 x",
  " 12 x",
  "Пароль",
  "x",
  " ",
  "’",
  "é",
  "\u0170\u0177",
  "😀",
];

it("finds every cue once, at any place in a text of any script, and calls no such text plain", () => {
  const found: number[][] = [];
  const rules = CUES.map(
    ([rule], index): Rule => ({
      ...rule,
      check(_, at) {
        found[index]!.push(at);
        return at;
      },
    }),
  );
  const table = new CueTable(rules);
  const texts = fc
    .tuple(fc.oneof(fc.nat(3), fc.integer({ min: 4070, max: 4100 })), fc.array(fc.constantFrom(...PIECES)))
    .map(([length, pieces]) => "x".repeat(length) + pieces.join(""));
  const property = fc.property(texts, (text) => {
    found.splice(0, Infinity, ...CUES.map(() => []));
    table.search({ text, label: "", keys: new KeyClassifier([], []), found: [] });
    const expected = CUES.map(([, cue]) => Array.from(` ${text}  `.matchAll(cue), ({ index }) => index - 1));
    expect(found).toEqual(expected);
    if (expected.flat().length > 0) expect(table.isPlain(text)).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
