import { counted } from "../../analysis/language/counted.js";
import { type Trial, trialsByCase } from "../experiment.js";
import type { Report } from "../report.js";
import type { Comparison, MetricComparison } from "../statistics/comparison.js";
import { formatChange, formatMetric, PASS_RATE } from "../statistics/metrics.js";

// The sentences and tables that every kind of report shares, as plain text for each to escape in its own way.

const percent = (rate: number) => formatMetric(PASS_RATE, rate);

export function headlineOf({ summary }: Report): string {
  const { cases, passedCases, passRate, passRateInterval } = summary;
  const interval = `95% interval ${percent(passRateInterval.low)} to ${percent(passRateInterval.high)}`;
  return `${passedCases} of ${counted(cases.length, "case")} passed. Pass rate ${percent(passRate)} (${interval}).`;
}

export function originOf({ id, git, model }: Report): string {
  const commit = git && `commit ${git.commit.slice(0, 7)}${git.dirty ? " with changes" : ""}`;
  return [`Experiment ${id}`, commit, model].filter(Boolean).join(", ");
}

export function figuresOf({ summary: { metrics, reliability } }: Report): string[] {
  const means = Object.entries(metrics)
    .filter(([metric]) => metric !== PASS_RATE)
    .map(([metric, value]) => `${metric} ${formatMetric(metric, value)}`);
  const last = reliability.at(-1);
  if (!last || last.k === 1) return means;
  return [`pass@${last.k} ${percent(last.passAtK)}`, `pass^${last.k} ${percent(last.passAllK)}`, ...means];
}

/** Why a trial did not pass: one entry for each cause. */
function faultsOf({ error, results }: Trial): string[] {
  if (error) return [error];
  return results.filter(({ passed }) => !passed).map(({ evaluator, reason }) => `${evaluator}: ${reason}`);
}

/** Each case with the distinct faults of its repetitions. */
export function casesOf({ trials }: Report) {
  return [...trialsByCase(trials)].map(([id, own]) => {
    const failed = own.filter(({ status }) => status !== "passed");
    const tally = own.length > 1 ? `${own.length - failed.length}/${own.length}` : "";
    return { id, trials: own, failed, tally, faults: [...new Set(failed.flatMap(faultsOf))] };
  });
}

function verdictOf({ verdict, cases, casesNeeded }: MetricComparison): string {
  if (verdict === "too-few-cases") return `too few cases to tell (${cases}; needs ${casesNeeded})`;
  return verdict.replaceAll("-", " ");
}

export const COMPARISON_HEADINGS = ["metric", "baseline", "now", "change", "interval", "verdict"];

export function comparisonRowsOf({ metrics }: Comparison): string[][] {
  return metrics.map((one) => {
    const { metric, baseline, current, difference, interval } = one;
    const range = interval ? `${formatChange(metric, interval.low)} to ${formatChange(metric, interval.high)}` : "";
    const means = [formatMetric(metric, baseline), formatMetric(metric, current)];
    return [metric, ...means, formatChange(metric, difference), range, verdictOf(one)];
  });
}

export function comparisonNotesOf({ metrics, suiteChanged, changedCases, addedCases, removedCases }: Comparison) {
  const moved = (title: string, cases: Comparison["changedCases"]) => {
    const shown = cases
      .slice(0, 10)
      .map(({ id, baseline, current }) => `${id} (${percent(baseline)} → ${percent(current)})`);
    return (
      cases.length > 0 && `${title}: ${shown.join(", ")}${cases.length > 10 ? ` and ${cases.length - 10} more` : ""}.`
    );
  };
  const unpaired = addedCases.length + removedCases.length;
  return [
    metrics.length === 0 && "The two experiments have no case in common.",
    moved(
      "Worse",
      changedCases.filter(({ baseline, current }) => current < baseline),
    ),
    moved("Better", changedCases.filter(({ baseline, current }) => current > baseline).reverse()),
    unpaired > 0 && `Left out for being on one side only: ${counted(unpaired, "case")}.`,
    suiteChanged && "The suite has changed since the baseline.",
    metrics.some(({ interval }) => interval) && "The intervals hold together with 95% confidence.",
  ].filter((note) => typeof note === "string");
}
