import { expect, it } from "vitest";
import { TextMap } from "./text-map.js";

it.each([200, 20_000])("never takes one text of %i characters for another that differs in one", (length) => {
  const texts = [..."abc"].map((letter) => `x${letter}`.padEnd(length, "x"));
  const map = new TextMap<number>();
  for (const [index, text] of texts.entries()) {
    expect(map.get(text)).toBeUndefined();
    map.set(text, index);
    expect(map.get(text)).toBe(index);
  }
  expect(texts.map((text) => map.get(text))).toEqual([0, 1, 2]);
});
