import { z } from "zod";
import { distanceOf, nearestHint } from "../formats/nearest.js";
import { brokenCasesOf, type Comparison, regressionsOf } from "./statistics/comparison.js";
import { COST_METRICS, formatChange, formatMetric, PASS_RATE, SCORE_PREFIX } from "./statistics/metrics.js";
import type { ExperimentSummary } from "./statistics/summary.js";

const BOUNDS = ["min", "max", "min_delta", "max_delta", "min_delta_pct", "max_delta_pct"] as const;
type Bound = (typeof BOUNDS)[number];
const COUNTS = { regressions: regressionsOf, case_regressions: brokenCasesOf };

function needsBounds(name: string): string {
  const isCount = Object.keys(COUNTS).some((count) => distanceOf(name, count) <= 3);
  return isCount
    ? `is not a known gate${nearestHint(name, Object.keys(COUNTS))}`
    : "takes bounds, such as { min: 0.9 }";
}

const bound = z.number().optional();
const gateSchema = z
  .strictObject(
    {
      min: bound,
      max: bound,
      min_delta: bound,
      max_delta: bound,
      min_delta_pct: bound,
      max_delta_pct: bound,
      on_missing: z.enum(["fail", "skip"]).default("fail"),
    },
    { error: ({ code, path }) => (code === "invalid_type" ? needsBounds(String(path?.at(-1))) : undefined) },
  )
  .refine((gate) => BOUNDS.some((name) => gate[name] !== undefined), `needs one of ${BOUNDS.join(", ")}`);
const countSchema = z.union([z.int().min(0), z.strictObject({ max: z.int().min(0) }).transform(({ max }) => max)]);

export const gatesSchema = z
  .object({ regressions: countSchema.optional(), case_regressions: countSchema.optional() })
  .catchall(gateSchema);

type Gate = z.output<typeof gateSchema>;
export type Gates = Record<string, Gate | number | undefined>;

export interface GateResult {
  gate: string;
  outcome: "pass" | "fail" | "skipped";
  reason: string;
}

const RELIABILITY = /^pass([@^])([1-9]\d*)$/;

/** Why a gate can never apply to a suite with these evaluators. */
export function gateProblem(metric: string, gate: Gate | number | undefined, evaluators: Set<string>) {
  if (typeof gate !== "object") return undefined;
  if (metric.startsWith("pass") && [gate.min, gate.max].some((rate) => (rate ?? 0) > 1)) {
    return "takes a share from 0 to 1, such as 0.9";
  }
  if (RELIABILITY.test(metric)) return BOUNDS.slice(2).some((name) => name in gate) ? "takes min and max" : undefined;
  const known = [PASS_RATE, ...COST_METRICS, ...[...evaluators].map((name) => SCORE_PREFIX + name)];
  if (known.includes(metric)) return undefined;
  const names = [...known, "pass@k", "pass^k", ...Object.keys(COUNTS)];
  return `is not one of ${names.join(", ")}${nearestHint(metric, names)}`;
}

function metricOf(metric: string, { metrics, reliability }: ExperimentSummary): number | undefined {
  const [, kind, k] = RELIABILITY.exec(metric) ?? [];
  return kind ? reliability[Number(k) - 1]?.[kind === "@" ? "passAtK" : "passAllK"] : metrics[metric];
}

/** The figure that a bound limits, and how to show one. */
function figureOf(metric: string, name: Bound, summary: ExperimentSummary, comparison: Comparison | undefined) {
  if (!name.includes("delta"))
    return { value: metricOf(metric, summary), show: (n: number) => formatMetric(metric, n) };
  const paired = comparison?.metrics.find((one) => one.metric === metric);
  if (!name.endsWith("pct")) return { value: paired?.difference, show: (n: number) => formatChange(metric, n) };
  const value = paired && (paired.difference === 0 ? 0 : (100 * paired.difference) / paired.baseline);
  return { value, show: (n: number) => `${n < 0 ? "" : "+"}${Number(n.toFixed(1))}%` };
}

const skipped = (gate: string): GateResult => ({ gate, outcome: "skipped", reason: "there is no baseline" });

function checkBounds(metric: string, gate: Gate, summary: ExperimentSummary, comparison?: Comparison): GateResult[] {
  return BOUNDS.flatMap((name): GateResult | [] => {
    const limit = gate[name];
    if (limit === undefined) return [];
    const { value, show } = figureOf(metric, name, summary, comparison);
    const isMin = name.startsWith("min");
    const title = `${name.includes("delta") ? "change in " : ""}${metric} at ${isMin ? "least" : "most"} ${show(limit)}`;
    if (name.includes("delta") && !comparison) return skipped(title);
    if (value === undefined) {
      return { gate: title, outcome: gate.on_missing === "skip" ? "skipped" : "fail", reason: "it was not measured" };
    }
    // A mean of exact values, such as 0.9, may land a rounding error on the wrong side.
    const holds = (isMin ? value - limit : limit - value) > -1e-9;
    return { gate: title, outcome: holds ? "pass" : "fail", reason: `it is ${show(value)}` };
  });
}

function checkCount(name: keyof typeof COUNTS, limit: number, comparison: Comparison | undefined): GateResult {
  const gate = `${name} at most ${limit}`;
  if (!comparison) return skipped(gate);
  const found = COUNTS[name](comparison).map((one) => ("metric" in one ? one.metric : one.id));
  if (found.length > 0) return { gate, outcome: found.length <= limit ? "pass" : "fail", reason: found.join(", ") };
  if (comparison.metrics.length === 0) return { gate, outcome: "skipped", reason: "no case is in the baseline too" };
  const untold = name === "regressions" && comparison.metrics.every(({ verdict }) => verdict === "too-few-cases");
  return untold
    ? { gate, outcome: "skipped", reason: "too few cases to tell" }
    : { gate, outcome: "pass", reason: "none" };
}

export function checkGates(gates: Gates, summary: ExperimentSummary, comparison?: Comparison): GateResult[] {
  const checked = Object.entries(gates).map(([metric, gate]) => {
    if (typeof gate === "number")
      return { metric, results: [checkCount(metric as keyof typeof COUNTS, gate, comparison)] };
    return { metric, results: gate ? checkBounds(metric, gate, summary, comparison) : [] };
  });
  const results = checked.flatMap((one) => one.results);
  const onQuality = checked.flatMap((one) => (COST_METRICS.some((name) => name === one.metric) ? [] : one.results));
  // A gate that was skipped, as one on a change is with no baseline, must not let a broken agent through.
  if ((onQuality.length > 0 ? onQuality : results).some(({ outcome }) => outcome !== "skipped")) return results;
  const failed = summary.cases.length - summary.passedCases;
  const reason = failed === 0 ? "none failed" : `${failed} of ${summary.cases.length} failed`;
  return [...results, { gate: "every case passes", outcome: failed === 0 ? "pass" : "fail", reason }];
}
