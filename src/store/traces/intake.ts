import { assembleTrace, sameRun } from "../../formats/assemble.js";
import type { Fragment } from "../../formats/fragment.js";
import type { Context } from "../context.js";
import { flag, insertRows, putRows, rowsWhere } from "../database/rows.js";
import type { ChunkRow, Sql, TraceRow } from "../database/schema.js";
import { LONGEST_NAME } from "../hash.js";
import type { IngestOptions, IngestResult, Refusal } from "../types.js";
import { bytesOf, type Chunk, decodeFragments, encodeFragment, spanKeyOf, spanKeysIn } from "./chunks.js";
import { loadTrace } from "./load.js";
import { dueAfterChange, WHEN_IDLE } from "./schedule.js";

// Ingest only appends: each fragment becomes chunks of its own, and they are merged when the trace is read or analysed.
// That is what makes repeats harmless and order irrelevant.

const MOST_TRACE_BYTES = 256 * 2 ** 20;

/** A redacted fragment, ready to be stored. */
export interface Arrival extends IngestOptions {
  fragment: Fragment;
  chunks: Chunk[];
}

export function refusal({ traceId }: Fragment, cause: Refusal["cause"], spans: number, reason: string): Refusal {
  return { traceId, cause, spans, where: `trace ${JSON.stringify(traceId.slice(0, LONGEST_NAME))}`, reason };
}

function newRow(project: string, trace_id: string, now: number): TraceRow {
  const counts = { revision: 0, span_count: 0, bytes: 0, attempts: 0 };
  const analysed = { analysed_at: 0, analysed_revision: 0, analysed_bytes: 0 };
  const flags = { exclusive: 0, complete: 0, ended: 0, announced: 0 } as const;
  return { project, trace_id, created_at: now, received_at: now, due_at: null, ...counts, ...analysed, ...flags };
}

function signOfEnd({ header, spans }: Fragment): number {
  if (header) return header.status === "running" ? 0 : 2;
  return flag(spans.some((span) => span.parentId === null && span.status !== "running"));
}

/** The fragments of one transaction. */
class Intake {
  readonly #changed = new Set<TraceRow>();
  readonly #unwritten: ChunkRow[] = [];

  constructor(
    private readonly context: Context,
    private readonly trx: Sql,
  ) {}

  async add(row: TraceRow, arrival: Arrival, result: IngestResult) {
    const { fragment } = arrival;
    if (row.revision > 0 && (row.exclusive || fragment.exclusive)) return this.#compare(row, arrival, result);
    const fits = row.span_count + fragment.spans.length <= this.context.maxSpansPerTrace;
    const kept = fits ? arrival : await this.#withinSpanLimit(row, arrival, result);
    if (!kept.fragment.header && kept.fragment.spans.length === 0) return;
    if (row.bytes + bytesOf(kept.chunks) <= MOST_TRACE_BYTES) return this.#append(row, kept, result);
    const reason = `it is past the limit of ${MOST_TRACE_BYTES / 2 ** 20} MB of distinct content per trace`;
    result.refused.push(refusal(fragment, "limit", kept.fragment.spans.length, reason));
  }

  async finish() {
    await this.#writeChunks();
    await putRows(this.trx, "traces", [...this.#changed]);
  }

  #writeChunks() {
    return insertRows(this.trx, "chunks", this.#unwritten.splice(0));
  }

  async #compare(row: TraceRow, { fragment, chunks }: Arrival, result: IngestResult) {
    await this.#writeChunks();
    const stored = await loadTrace(this.trx, row.project, row.trace_id);
    if (stored && sameRun(stored, assembleTrace(decodeFragments(chunks)))) {
      result.spans += fragment.spans.length;
    } else {
      const reason =
        "a different run is already stored under this id; give this one another id, or delete the stored one";
      result.refused.push(refusal(fragment, "conflict", fragment.spans.length, reason));
    }
  }

  /** At the limit, a trace still takes its header and later copies of the spans that it has. */
  async #withinSpanLimit(row: TraceRow, arrival: Arrival, result: IngestResult): Promise<Arrival> {
    const { fragment } = arrival;
    const most = this.context.maxSpansPerTrace;
    await this.#writeChunks();
    const stored = await this.trx
      .selectFrom("chunks")
      .select("span_keys")
      .where("project", "=", row.project)
      .where("trace_id", "=", row.trace_id)
      .execute();
    const keys = new Set(spanKeysIn(Buffer.concat(stored.map((chunk) => chunk.span_keys))));
    const spans = fragment.spans.filter(
      (span) => keys.has(spanKeyOf(span)) || (keys.size < most && keys.add(spanKeyOf(span))),
    );
    const excess = fragment.spans.length - spans.length;
    if (excess === 0) return arrival;
    const reason = `${excess} of its spans are past the limit of ${most} spans per trace`;
    result.refused.push(refusal(fragment, "limit", excess, reason));
    return { ...arrival, fragment: { ...fragment, spans }, chunks: encodeFragment({ ...fragment, spans }) };
  }

  #append(row: TraceRow, { fragment, chunks, complete }: Arrival, result: IngestResult) {
    const now = this.context.now();
    const ended = Math.max(row.ended, signOfEnd(fragment));
    const endsNow = ended > row.ended;
    row.revision += 1;
    row.received_at = now;
    row.span_count += fragment.spans.length;
    row.bytes += bytesOf(chunks);
    row.exclusive = flag(fragment.exclusive);
    row.complete = flag(complete);
    row.ended = ended;
    // While a trace is claimed, its due time is the claim's; whoever finishes it sees the new revision.
    if (row.attempts === 0) {
      const due = endsNow ? now : dueAfterChange(row, now, this.context.quietMs);
      row.due_at = row.due_at === null || row.due_at === WHEN_IDLE ? due : Math.min(row.due_at, due);
    }
    this.#changed.add(row);
    for (const chunk of chunks) {
      this.#unwritten.push({ project: row.project, trace_id: row.trace_id, seq: row.revision, ...chunk });
    }
    result.spans += fragment.spans.length;
  }
}

/** Appends what several senders brought, and tells each what became of theirs. */
export async function appendAll(context: Context, trx: Sql, project: string, deliveries: Arrival[][]) {
  const ids = deliveries.flat().map(({ fragment }) => fragment.traceId);
  await context.db.lockTraces(trx, ids);
  const rows = new Map((await rowsWhere(trx, "traces", project, "trace_id", ids)).map((row) => [row.trace_id, row]));
  const intake = new Intake(context, trx);
  const results: IngestResult[] = [];
  for (const arrivals of deliveries) {
    const result: IngestResult = { spans: 0, refused: [] };
    for (const arrival of arrivals) {
      const id = arrival.fragment.traceId;
      const row = rows.get(id) ?? newRow(project, id, context.now());
      rows.set(id, row);
      await intake.add(row, arrival, result);
    }
    results.push(result);
  }
  await intake.finish();
  return results;
}
