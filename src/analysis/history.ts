import type { Summary } from "./summary.js";

interface Spread {
  /** How many runs had this measure. */
  count: number;
  median: number;
  p95: number;
}

export const HISTORY_MEASURES = ["costUsd", "latencyMs", "spanCount"] as const;

/** What earlier runs of the same agent were like. */
export type History = Partial<Record<(typeof HISTORY_MEASURES)[number], Spread>>;

export function historyOf(runs: readonly Pick<Summary, keyof History>[]): History {
  const history: History = {};
  for (const measure of HISTORY_MEASURES) {
    const values = new Float64Array(runs.map((run) => run[measure]).filter((value) => value !== null)).sort();
    const quantile = (share: number) => values[Math.ceil(share * values.length) - 1] ?? 0;
    if (values.length > 0) history[measure] = { count: values.length, median: quantile(0.5), p95: quantile(0.95) };
  }
  return history;
}
