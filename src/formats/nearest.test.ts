import { expect, it } from "vitest";
import { nearestHint } from "./nearest.js";

const names = ["rule", "loop", "llm_rubric", "empty-reply"];

it.each([
  ["lopo", "loop"],
  ["Empty_Reply", "empty-reply"],
  ["rubric", "llm_rubric"],
])("offers for %s the name %s", (typed, name) => {
  expect(nearestHint(typed, names)).toBe(` (the nearest is ${name})`);
});

it.each(["heavy-run", "repeated-refund", ""])("offers no unrelated name for %j", (typed) => {
  expect(nearestHint(typed, names)).toBe("");
});
