import type { Trace } from "../../../core/model/index.js";
import { assembleTrace } from "../../formats/assemble.js";
import type { Context } from "../context.js";
import { flag, groupBy, rowsWhere } from "../database/rows.js";
import type { SummaryRow, TraceRow } from "../database/schema.js";
import { type Facts, factsOf, isFlagged } from "../insights/facts.js";
import { termsOf } from "../search/facets.js";
import type { Settings } from "../settings.js";
import { bytesOf, decodeFragments } from "../traces/chunks.js";
import { type Merge, mergeOf, readChunks } from "../traces/load.js";
import { isQuiet } from "../traces/schedule.js";
import { Histories } from "./histories.js";
import { failedVerdict, summarise, type Verdict } from "./summarise.js";

/** All that an analysis has to store. It is worked out before the transaction, so that no lock waits on a detector. */
export interface Outcome {
  /** The trace's row as it was before the analysis began. */
  claimed: TraceRow;
  verdict: Verdict;
  row: SummaryRow;
  facts: Facts;
  terms: number[];
  isDemo: boolean;
  bytes: number;
  merge?: Merge | undefined;
}

function outcomeOf(claimed: TraceRow, trace: Trace, verdict: Verdict, quietMs = 0): Outcome {
  // An abandoned run ends when it has gone quiet, or it would be too old for any alert's window by then.
  const wentQuiet = trace.status === "running" && !claimed.complete;
  const endTime = trace.endTime ?? (wentQuiet ? claimed.received_at + quietMs : trace.startTime);
  const { summary } = verdict;
  const facts = factsOf(trace, verdict, summary);
  const isDemo = trace.metadata.demo === true;
  const { inputTokens, outputTokens } = summary;
  const row: SummaryRow = {
    project: claimed.project,
    trace_id: claimed.trace_id,
    start_time: trace.startTime,
    end_time: facts.counted && !isDemo ? endTime : null,
    agent: facts.agent,
    failed: flag(summary.status === "error"),
    flagged: flag(isFlagged(summary)),
    latency_ms: summary.latencyMs,
    cost_usd: summary.costUsd,
    tokens: (inputTokens ?? outputTokens) === null ? null : (inputTokens ?? 0) + (outputTokens ?? 0),
    span_count: summary.spanCount,
    health: summary.health,
    summary: JSON.stringify(summary, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
    facts: "",
  };
  const terms = termsOf(trace, summary, row, facts);
  return { claimed, verdict, row, facts, terms, isDemo, bytes: claimed.bytes };
}

/** For a trace that must not even be read again. */
export function givenUp(claimed: TraceRow): Outcome {
  const { trace_id: id, created_at: startTime } = claimed;
  const empty = { endTime: null, input: null, output: null, error: null, metadata: {}, spans: [] };
  const trace: Trace = { id, name: id, startTime, status: claimed.ended ? "ok" : "running", ...empty };
  return outcomeOf(
    claimed,
    trace,
    failedVerdict(trace, `its analysis was begun ${claimed.attempts - 1} times and never finished`),
  );
}

export async function falseAlarmsOf({ db }: Context, project: string, traceIds: string[]) {
  const marks = groupBy(
    await rowsWhere(db.sql, "false_alarms", project, "trace_id", traceIds),
    (mark) => mark.trace_id,
  );
  return (traceId: string) => new Set(marks.get(traceId)?.map((mark) => mark.finding));
}

export async function examine(
  context: Context,
  project: string,
  settings: Settings,
  rows: TraceRow[],
): Promise<Outcome[]> {
  const ids = rows.map((row) => row.trace_id);
  const chunks = await readChunks(context.db.sql, project, ids);
  const falseAlarms = await falseAlarmsOf(context, project, ids);
  const loaded = rows.flatMap((claimed) => {
    const stored = chunks.get(claimed.trace_id);
    const fragments = stored && decodeFragments(stored);
    return fragments ? { claimed, stored, fragments, trace: assembleTrace(fragments) } : [];
  });

  const histories = new Histories(context.db.sql, project);
  const outcomes: Outcome[] = [];
  for (const { claimed, stored, fragments, trace } of loaded.sort((a, b) => a.trace.startTime - b.trace.startTime)) {
    const quiet = isQuiet(claimed, context.now(), context.quietMs);
    const history = await histories.before(trace, claimed.analysed_revision === 0);
    const verdict = summarise(trace, { settings, history, quiet, falseAlarms: falseAlarms(claimed.trace_id) });
    const merge = mergeOf(stored, fragments, trace);
    const outcome = {
      ...outcomeOf(claimed, trace, verdict, context.quietMs),
      merge,
      bytes: bytesOf(merge?.chunks ?? stored),
    };
    histories.add(outcome.row);
    outcomes.push(outcome);
  }
  return outcomes;
}
