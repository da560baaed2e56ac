import fc from "fast-check";
import { expect, it } from "vitest";
import { MAX_NESTING } from "../../core/model/index.js";
import { NestingError, parseJsonBytes, parseJsonText } from "./parse-json.js";

it("agrees with JSON.parse on what JSON.stringify writes", () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: "grapheme" }), (text) => {
      expect(parseJsonText(text)).toEqual(JSON.parse(text));
    }),
    { seed: 1 },
  );
});

it("takes Python's NaN and Infinity as null, and leaves them alone in strings", () => {
  expect(parseJsonText('[NaN, -Infinity, Infinity, "NaN \\" NaN", "\\\\", NaN]')).toEqual([
    null,
    null,
    null,
    'NaN " NaN',
    "\\",
    null,
  ]);
});

it("keeps an integer that a double would round", () => {
  expect(parseJsonText("[1760000000123456789, 1000000000000000000, 0.12345678901234567891]")).toEqual([
    "1760000000123456789",
    1e18,
    0.12345678901234568,
  ]);
});

it("mends half a surrogate pair, and nothing else", () => {
  expect(parseJsonText('{"\\ud83d":"\\ud83d\\ude00 \\\\ud83d \\uDE00"}')).toEqual({ "\ufffd": "😀 \\ud83d \ufffd" });
});

it("skips a byte order mark", () => {
  expect(parseJsonBytes(Buffer.from("\ufeff[1]"))).toEqual([1]);
});

it("names a fault and its place without quoting the text", () => {
  expect(() => parseJsonText('{"a": 1,\n "key": sk-secret}')).toThrow(
    /^not valid JSON: unexpected text at line 2, column 9$/,
  );
  expect(() => parseJsonText("[1,]")).toThrow("a value was expected at line 1, column 4");
  expect(() => parseJsonText("")).toThrow("a value was expected");
});

it("refuses nesting past the limit, and not brackets in strings", () => {
  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
  expect(parseJsonText(nested(MAX_NESTING))).toHaveLength(1);
  expect(() => parseJsonText(nested(MAX_NESTING + 1))).toThrow(NestingError);
  expect(() => parseJsonText(nested(1e6))).toThrow("limit of 256 levels");
  expect(parseJsonText(JSON.stringify(nested(1000)))).toHaveLength(2000);
});

it("refuses text that closes more than it opens and then nests without end", () => {
  expect(() => parseJsonText("]".repeat(1e5) + "[".repeat(1e5))).toThrow("not valid JSON");
});
