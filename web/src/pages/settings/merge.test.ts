import { expect, test } from "vitest";
import { changesBetween, merged } from "./merge.js";

const base = { mode: "strict", patterns: ["a", "b", "c"], prices: { x: { input: 1, output: 2 }, y: { input: 3 } } };

test("keeps what each of two people added, changed and removed", () => {
  const mine = { ...base, patterns: ["mine", "b", "c"], prices: { x: { input: 9, output: 2 }, constructor: 1 } };
  const theirs = {
    mode: "secrets",
    patterns: ["a", "b", "theirs"],
    prices: { ...base.prices, x: { input: 1, output: 8 } },
  };
  expect(merged(base, mine, theirs)).toEqual({
    mode: "secrets",
    patterns: ["mine", "b", "theirs"],
    prices: { x: { input: 9, output: 8 }, constructor: 1 },
  });
  expect(changesBetween(base, theirs)).toEqual([
    "mode: now secrets",
    "patterns: added theirs",
    "patterns: removed c",
    "prices, x, output: now 8",
  ]);
});

test("takes mine where both changed one value, or its kind", () => {
  expect(merged({ days: 1 }, { days: null }, { days: 3 })).toEqual({ days: null });
  const mine = { type: "issue", severity: "error" };
  expect(merged({ type: "spend", limit: 1 }, mine, { type: "spend", limit: 2, agent: "a" })).toEqual(mine);
  expect(merged([], ["same"], ["same"])).toEqual(["same"]);
});
