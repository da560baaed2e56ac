import { type Packed, payloadsOf } from "../../../core/history/index.js";
import {
  isJsonObject,
  type Json,
  type RedactionMode,
  type Score,
  type Span,
  type TraceHeader,
  weightOf,
} from "../../../core/model/index.js";
import { cutOversized, type Redactor } from "../../../core/redaction/index.js";
import type { Outgoing } from "../tracing/outgoing.js";
import type { RunTable } from "./run-table.js";

/** The run, or other origin, that records belong to. */
export interface Source {
  /** Null where nothing is to be masked, or all has been. */
  readonly redactor: Redactor | null;
  /** How the payloads were masked before they got here. */
  readonly redaction?: RedactionMode | undefined;
  /** Set once its redactor has thrown. Nothing more of it is sent. */
  failure?: string;
  /** How many of its spans have been lost so far. A header that is sent later says so. */
  droppedSpans?: number;
  /** Kept from batch to batch for a run that takes several, so that each message is masked once. */
  outgoing?: Outgoing | undefined;
  /** Its shared values, and which of them the server has. */
  table?: RunTable;
}

/** A span or a header on its way out, redacted. */
export type Step = ({ type: "span"; record: Span } | { type: "trace"; record: TraceHeader }) & {
  source: Source;
  redaction: RedactionMode | undefined;
  wasCut?: boolean;
  packed?: Packed<Span | TraceHeader>;
};

export type Outbound = Step | { type: "score"; record: Score };

export interface Encoded {
  /** Added to the endpoint. */
  path: string;
  body: Uint8Array;
  /** How many of the first entries the body holds: at least one. */
  taken: number;
  /** Reads a successful answer: how many records the server could not use, and which it needs once more. */
  settle(answer: Json | undefined): { refused: number; again?: Outbound[] };
}

/** What differs between the protocols that entries are sent in. */
export interface Protocol {
  /** Whether spans and runs are sent before they end as well as after. */
  sendsRunning: boolean;
  /** Readies a step for `encode`. False if it would add more than `maxBytes`, and has to be cut first. */
  admit(step: Step, maxBytes: number): boolean;
  encode(entries: Outbound[], maxBytes: number): Encoded;
  isRetryable(status: number): boolean;
}

export const errorWeight = ({ error }: Span | TraceHeader) =>
  error ? error.message.length + (error.stack?.length ?? 0) : 0;

/** With all the history that it repeats. */
export const wholeWeight = ({ record }: Step) => weightOf(payloadsOf(record)) + errorWeight(record);

/** The step with its payloads cut to about `maxBytes` in all. Ids, times, the model and usage are kept. */
export function cutStep(entry: Step, maxBytes: number): Step {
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
  const cut = { ...record, input, output, error, [entry.type === "span" ? "attributes" : "metadata"]: fields };
  return { ...entry, record: cut, wasCut: true } as Step;
}
