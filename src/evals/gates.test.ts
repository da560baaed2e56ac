import { expect, test } from "vitest";
import type { Experiment } from "./experiment.js";
import { gatesSchema } from "./gates.js";
import { reportOf } from "./report.js";
import { experimentOf, times } from "./test-support/experiments.js";

const outcomes = (gates: object, current: Experiment, baseline?: Experiment) =>
  reportOf(current, gatesSchema.parse(gates), baseline).gates.map(({ outcome }) => outcome);

const before = experimentOf(times(10, "PP"), () => ({ costUsd: 0.1, steps: 2 }));
const now = experimentOf([...times(8, "PP"), "PF", "PF"], () => ({ costUsd: 0.15, steps: 2 }));

test("with no gate, any failed case fails the suite", () => {
  expect(reportOf(now, {}, undefined).passed).toBe(false);
  expect(reportOf(before, {}, undefined).passed).toBe(true);
});

test.each([
  [{ pass_rate: { min: 0.9 } }, "pass"],
  [{ pass_rate: { min: 0.91 } }, "fail"],
  [{ "pass^2": { min: 0.9 } }, "fail"],
  [{ "pass@2": { min: 1 } }, "pass"],
  [{ "pass^3": { min: 0.1 } }, "fail"],
  [{ steps: { max: 2 } }, "pass"],
  [{ pass_rate: { min_delta: -0.05 } }, "fail"],
  [{ cost_usd: { max_delta: 0.06 } }, "pass"],
  [{ cost_usd: { max_delta_pct: 40 } }, "fail"],
  [{ cost_usd: { max_delta_pct: 50 } }, "pass"],
  [{ latency_ms: { max: 1000 } }, "fail"],
  [{ regressions: 0 }, "fail"],
  [{ regressions: { max: 1 } }, "pass"],
  [{ case_regressions: 1 }, "fail"],
  [{ case_regressions: 2 }, "pass"],
])("%j gives %s", (gates, outcome) => {
  expect(outcomes(gates, now, before)).toEqual([outcome]);
});

test("with no baseline, the gates on a change are skipped and the others still count", () => {
  expect(outcomes({ regressions: 0, pass_rate: { min: 1, min_delta: 0 } }, now)).toEqual([
    "skipped",
    "fail",
    "skipped",
  ]);
});

test("a baseline with no case in common passes no gate, and where no gate judged the cases, all must pass", () => {
  const other = { ...before, trials: before.trials.map((trial) => ({ ...trial, caseId: `other-${trial.caseId}` })) };
  expect(outcomes({ regressions: 0, case_regressions: 0 }, now, other)).toEqual(["skipped", "skipped", "fail"]);
  expect(outcomes({ regressions: 0 }, before)).toEqual(["skipped", "pass"]);
  expect(outcomes({ regressions: 0, steps: { max: 2 } }, now)).toEqual(["skipped", "pass", "fail"]);
  expect(outcomes({ latency_ms: { max: 1000, on_missing: "skip" } }, now)).toEqual(["skipped", "fail"]);
});
