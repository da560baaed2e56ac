import type { Trace } from "../../core/model/index.js";
import { type History, historyOf } from "../analysis/history.js";
import type { SummaryRow } from "../store/database/schema.js";
import { shortName } from "../store/hash.js";
import type { Store } from "../store/index.js";

const RUNS_REMEMBERED = 100;

type Run = Parameters<typeof historyOf>[0][number];

/** What each agent's runs were like before a given one. Within a batch, ask in the order of start times. */
export class EarlierRuns {
  readonly #recent = new Map<string, Run[]>();

  constructor(
    private readonly store: Store,
    private readonly project: string,
  ) {}

  /** New traces of one batch follow each other, so they share a query; an old one lies among stored runs. */
  async before(trace: Trace, isNew: boolean): Promise<History | undefined> {
    // A source with no times has no earlier runs: only the order of its import would decide which they were.
    if (trace.endTime === null && trace.status !== "running") return undefined;
    const agent = shortName(trace.name);
    const runs =
      (isNew && this.#recent.get(agent)) ||
      (await this.store.runsBefore(this.project, agent, trace.startTime, RUNS_REMEMBERED));
    this.#recent.set(agent, runs);
    return historyOf(runs);
  }

  add({ agent, end_time, cost_usd, latency_ms, span_count }: SummaryRow) {
    const runs = end_time === null ? undefined : this.#recent.get(agent);
    runs?.unshift({ costUsd: cost_usd, latencyMs: latency_ms, spanCount: span_count });
    runs?.splice(RUNS_REMEMBERED);
  }
}
