import fc from "fast-check";
import { expect, test } from "vitest";
import { JsonWriter } from "./json-writer.js";

function written(text) {
  const writer = new JsonWriter(0);
  writer.string(text);
  return writer.bytes().toString();
}

test("spells any text as JSON.stringify does", () => {
  const unit = fc.oneof(
    fc.string({ unit: "binary-ascii", maxLength: 3 }),
    fc.string({ unit: "binary", maxLength: 2 }),
    fc.constantFrom('"', "\\", "\n", "plain words"),
  );
  fc.assert(
    fc.property(fc.array(unit, { maxLength: 40 }), (units) => {
      expect(written(units.join(""))).toBe(JSON.stringify(units.join("")));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("keeps a character whole wherever it falls in a long text", () => {
  for (const character of ["😀", "語", "\u0001"]) {
    for (const before of [4093, 4094, 4095, 4096]) {
      const text = "a".repeat(before) + character.repeat(5000);
      expect(written(text)).toBe(JSON.stringify(text));
    }
  }
});

test("writes half a character as the replacement character", () => {
  expect(JSON.parse(written("a\ud83d"))).toBe("a\ufffd");
});
