import { expect, test } from "vitest";
import { outcomeControl, periodControl } from "./search-controls.js";

test("a period replaces both ends of the range that a chart's link gave", () => {
  const line = "after:2026-03-01T18:00Z before:2026-03-02T19:00Z -is:experiment";
  expect(periodControl.lineWith(line, "after:1h")).toBe("-is:experiment after:1h");
  expect(periodControl.lineWith(line, "")).toBe("-is:experiment");
  expect(periodControl.valueIn("refund before:7d")).toBe("before:7d");
});

test("an outcome replaces every other, since a run has only one status", () => {
  expect(outcomeControl.lineWith("status:ok tool:refund is:flagged", "status:error")).toBe("tool:refund status:error");
});

test.each(['"sent  after:noon status:error today"', 'agent:"a \\" after:noon"', "“sent after:noon”"])(
  "the quotation in %s is left alone",
  (line) => {
    expect([periodControl.valueIn(line), outcomeControl.valueIn(line)]).toEqual(["", ""]);
    expect(periodControl.lineWith(line, "after:1h")).toBe(`${line} after:1h`);
  },
);

test("the conditions on one span are left alone", () => {
  const span = '-span:(name:"a) b" status:error latency>2s)';
  expect(outcomeControl.valueIn(span)).toBe("");
  expect(outcomeControl.lineWith(`${span} status:ok`, "is:flagged")).toBe(`${span} is:flagged`);
});
