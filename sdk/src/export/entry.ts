import type { RedactionMode, Span, SpanError, TraceHeader } from "../../../core/model/index.js";
import { isJsonObject, type Json, type Score, weightOf } from "../../../core/model/index.js";
import { cutOversized } from "../../../core/redaction/index.js";

interface SpanOrigin {
  redaction: RedactionMode | undefined;
  /** Counts the span if it is lost. */
  source: { droppedSpans?: number };
}

/** One redacted record on its way out. `weight` is that of its payloads. */
export type Outbound = (
  | ({ type: "span"; record: Span } & SpanOrigin)
  | { type: "trace"; record: TraceHeader }
  | { type: "score"; record: Score }
) & { weight: number; wasCut?: boolean };

export interface Encoded {
  /** Added to the endpoint. */
  path: string;
  body: Uint8Array;
  /** How many of the first entries the body holds: at least one. */
  taken: number;
}

/** What differs between the protocols that entries are sent in. */
export interface Protocol {
  /** Whether spans and runs are sent before they end as well as after. */
  sendsRunning: boolean;
  encode(entries: Outbound[], maxBytes: number): Encoded;
  isRetryable(status: number): boolean;
  /** How many records a successful answer says that it refused. */
  refusedIn(answer: Json | undefined): number;
}

const errorWeight = (error: SpanError | null) => (error ? error.message.length + (error.stack?.length ?? 0) : 0);

export function spanEntry(record: Span, { redaction, source }: SpanOrigin): Outbound {
  const { input, output, attributes, error } = record;
  const weight = weightOf(input) + weightOf(output) + weightOf(attributes) + errorWeight(error);
  return { type: "span", record, redaction, source, weight };
}

export function traceEntry(record: TraceHeader): Outbound {
  const { input, output, metadata, error } = record;
  return {
    type: "trace",
    record,
    weight: weightOf(input) + weightOf(output) + weightOf(metadata) + errorWeight(error),
  };
}

/** The entry with its payloads cut to about `maxBytes` in all. Ids, times, the model and usage are kept. */
export function cutEntry(entry: Outbound, maxBytes: number): Outbound {
  if (entry.type === "score") return entry;
  const { record } = entry;
  const cutText = (text: string) => String(cutOversized(text, maxBytes / 32));
  const error = record.error && { ...record.error, message: cutText(record.error.message) };
  if (error?.stack) error.stack = cutText(error.stack);
  const cutFields = cutOversized(
    entry.type === "span" ? entry.record.attributes : entry.record.metadata,
    maxBytes / 16,
  );
  const fields = isJsonObject(cutFields) ? cutFields : { truncated: cutFields };
  // Each of the two gets half, and whatever the other does not need.
  const room = (maxBytes * 7) / 8;
  const roomBeside = (other: Json) => Math.floor(Math.max(room / 2, room - weightOf(other)));
  const input = cutOversized(record.input, roomBeside(record.output));
  const output = cutOversized(record.output, roomBeside(record.input));
  const cut =
    entry.type === "span"
      ? spanEntry({ ...entry.record, input, output, error, attributes: fields }, entry)
      : traceEntry({ ...entry.record, input, output, error, metadata: fields });
  return { ...cut, wasCut: true };
}
