import type { Trace } from "../../../core/model/index.js";
import { type History, historyOf } from "../../analysis/history.js";
import type { Sql, SummaryRow } from "../database/schema.js";
import { shortName } from "../hash.js";

const RUNS_REMEMBERED = 100;

type Run = Parameters<typeof historyOf>[0][number];

/** What each agent's runs were like before a given one. Within a batch, ask in the order of start times. */
export class Histories {
  readonly #recent = new Map<string, Run[]>();

  constructor(
    private readonly db: Sql,
    private readonly project: string,
  ) {}

  /** New traces of one batch follow each other, so they share a query; an old one lies among stored runs. */
  async before(trace: Trace, isNew: boolean): Promise<History | undefined> {
    // A source with no times has no earlier runs: only the order of its import would decide which they were.
    if (trace.endTime === null && trace.status !== "running") return undefined;
    const agent = shortName(trace.name);
    const runs = (isNew && this.#recent.get(agent)) || (await this.#stored(agent, trace.startTime));
    this.#recent.set(agent, runs);
    return historyOf(runs);
  }

  add({ agent, end_time, cost_usd, latency_ms, span_count }: SummaryRow) {
    const runs = end_time === null ? undefined : this.#recent.get(agent);
    runs?.unshift({ costUsd: cost_usd, latencyMs: latency_ms, spanCount: span_count });
    runs?.splice(RUNS_REMEMBERED);
  }

  #stored(agent: string, before: number): Promise<Run[]> {
    return this.db
      .selectFrom("summaries")
      .select(["cost_usd as costUsd", "latency_ms as latencyMs", "span_count as spanCount"])
      .where("project", "=", this.project)
      .where("agent", "=", agent)
      .where("end_time", "is not", null)
      .where("start_time", "<", before)
      .orderBy("start_time", "desc")
      .limit(RUNS_REMEMBERED)
      .execute();
  }
}
