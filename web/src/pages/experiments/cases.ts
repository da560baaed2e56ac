import { CircleAlert, CircleHelp, Split } from "lucide-react";
import type { Trial } from "../../../../src/evals/experiment.js";
import type { Look } from "../../ui/badge.js";
import { FAILED, PASSED } from "./experiment.js";

export type Result = Trial["results"][number];

export const OUTCOME_LOOKS: Record<Result["outcome"], Look> = {
  pass: PASSED,
  fail: FAILED,
  "cannot-verify": { label: "Cannot verify", tone: "warning", icon: CircleHelp },
  error: { label: "The evaluator failed", tone: "warning", icon: CircleAlert },
};

export const TRIAL_LOOKS: Record<Trial["status"], Look> = {
  passed: PASSED,
  failed: FAILED,
  error: { label: "Did not finish", tone: "error", icon: CircleAlert },
  diverged: { label: "Left its cassette", tone: "error", icon: Split },
};

export interface Case {
  id: string;
  trials: Trial[];
  /** The same case in the baseline. */
  before: Trial[] | undefined;
  /** Of its pass rate since the baseline. */
  change: number;
}

export const isPassed = ({ status }: Trial) => status === "passed";
const passRateOf = (trials: Trial[]) => trials.filter(isPassed).length / trials.length;

const byCase = (trials: Trial[]) => Map.groupBy(trials, ({ caseId }) => caseId);

/** Those that got worse come first, then those that fail, then the rest in the suite's order. */
export function casesOf(current: Trial[], baseline: Trial[] = []): Case[] {
  const earlier = byCase(baseline);
  const cases = [...byCase(current)].map(([id, trials]) => {
    const before = earlier.get(id);
    return { id, trials, before, change: before ? passRateOf(trials) - passRateOf(before) : 0 };
  });
  return cases.sort(
    (a, b) => Math.min(a.change, 0) - Math.min(b.change, 0) || passRateOf(a.trials) - passRateOf(b.trials),
  );
}
