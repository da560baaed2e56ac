import { z } from "zod";
import { amountOf } from "../../core/dialects/index.js";
import type { Span, SpanError, Trace } from "../../core/model/index.js";
import { ATTRIBUTE, firstText, isJsonObject, type Json } from "../../core/model/index.js";
import { contentId } from "./content-id.js";
import { errorFromText } from "./python.js";
import { jsonSchema, MAX_TIME, optional, parseOrRefuse } from "./schemas.js";
import { keepListedOrder, orderSpans, STEP_MS } from "./span-order.js";
import type { UntimedOptions } from "./transcript.js";

/** In a trace's metadata: why the run may have made tool calls that the trace lacks. */
export const TOOLS_UNSEEN = "tools_unseen";

/** `getTraces()` keeps this many, and drops the earliest. */
const FULL_LIST = 1000;

const timeSchema = z.preprocess((value) => amountOf(value as Json) ?? value, z.number().min(0).max(MAX_TIME));

const recordSchema = z.object({
  tool_call_id: optional(z.string()),
  tool_name: z.string().min(1),
  input: jsonSchema.default(null),
  output: jsonSchema.default(null),
  status: optional(z.string()),
  error: jsonSchema.default(null),
  duration_ms: optional(timeSchema),
  // Seconds, as milliseconds. No agent runs in the year 9999, so a larger number already is milliseconds.
  timestamp: optional(timeSchema.transform((time) => (time > MAX_TIME / 1000 ? time : time * 1000))),
  correlation_confidence: optional(z.string()),
});
type ToolRecord = z.infer<typeof recordSchema>;

const responseSchema = z.looseObject({ reply: jsonSchema.default(null), traces: optional(z.array(recordSchema)) });

function errorOf({ status, error }: ToolRecord): SpanError | null {
  if (status !== "error" && !error) return null;
  if (!isJsonObject(error)) return errorFromText(firstText(error) ?? "");
  return {
    type: firstText(error.type, error.name) ?? "Error",
    message: firstText(error.message) ?? JSON.stringify(error),
  };
}

function spanOf(record: ToolRecord, index: number, traceId: string, untimedStart: number | undefined): Span {
  const startTime = untimedStart === undefined ? (record.timestamp ?? 0) : untimedStart + index * STEP_MS;
  const hasEnd = untimedStart === undefined && record.duration_ms !== undefined;
  const error = errorOf(record);
  return {
    id: `t${index}`,
    traceId,
    parentId: null,
    kind: "tool_call",
    name: record.tool_name,
    startTime,
    endTime: hasEnd ? Math.min(startTime + (record.duration_ms ?? 0), MAX_TIME) : null,
    status: error ? "error" : "ok",
    input: record.input,
    output: record.output,
    error,
    usage: null,
    attributes: {
      ...(record.tool_call_id && { [ATTRIBUTE.toolCallId]: record.tool_call_id }),
      ...(record.correlation_confidence && { correlation_confidence: record.correlation_confidence }),
    },
  };
}

function whyUnseen(records: ToolRecord[] | undefined): string | undefined {
  if (!records) return "the webhook's response has no traces; it sends [] to say that it called none";
  return records.length === FULL_LIST ? `the webhook's traces stop at ${FULL_LIST}, so some may be missing` : undefined;
}

export interface WebhookOptions extends UntimedOptions {
  id?: string;
  /** What the agent was sent, which its response does not repeat. */
  input?: Json;
}

/** A webhook agent's `{ reply, traces }` as a trace of tool spans. Other fields become its metadata. */
export function decodeWebhookResponse(value: Json, options: WebhookOptions = {}): Trace {
  const { reply, traces: records, ...metadata } = parseOrRefuse(responseSchema, value, "webhook response");
  const [traces, unseen] = [records ?? [], whyUnseen(records)];
  const { now = Date.now(), name = "webhook", id = contentId(value), input = null } = options;
  const untimedStart = traces.every(({ timestamp }) => timestamp !== undefined) ? undefined : now;
  const spans = orderSpans(keepListedOrder(traces.map((record, index) => spanOf(record, index, id, untimedStart))));
  return {
    id,
    name,
    startTime: spans[0]?.startTime ?? now,
    // The tools' times leave out the model's, so the run's latency is not known.
    endTime: null,
    status: "ok",
    input,
    output: reply,
    error: null,
    metadata: { ...(metadata as Trace["metadata"]), ...(unseen && { [TOOLS_UNSEEN]: unseen }) },
    spans,
  };
}
