import { expect } from "vitest";
import { createRedactor } from "../index.js";

const redact = createRedactor();

/** `«type:value»` marks what is to be masked. */
export function expectMasks(example: string) {
  const marked = /«(\w+):([^»]*)»/g;
  const expected = example.replace(marked, "[REDACTED:$1]");
  expect(redact(example.replace(marked, "$2"))).toBe(expected);
  expect(redact(expected)).toBe(expected);
}

/** The same, also when the text is inside JSON, once and twice. */
export function expectMasksEncoded(example: string) {
  expectMasks(example);
  expectMasks(JSON.stringify({ text: example }));
  expectMasks(JSON.stringify([JSON.stringify({ text: example })]));
}
