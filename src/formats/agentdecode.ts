import { z } from "zod";
import { amountOf } from "../../core/dialects/index.js";
import type { Span, SpanKind } from "../../core/model/index.js";
import { ATTRIBUTE, asText, definedFields, isJsonObject, type Json } from "../../core/model/index.js";
import { contentId } from "./content-id.js";
import { deriveHeader } from "./derived-header.js";
import type { Decoded } from "./fragment.js";
import { errorFromText, isoTimeSchema } from "./python.js";
import { idSchema, jsonSchema, MAX_TIME, optional, parseEach, parseOrRefuse } from "./schemas.js";
import { keepListedOrder, orderSpans } from "./span-order.js";

const KINDS = new Map<string | undefined, SpanKind>([
  ["llm", "llm_call"],
  ["embedding", "llm_call"],
  ["tool", "tool_call"],
  ["retrieval", "retrieval"],
  ["agent", "agent_step"],
]);

/** The package's integrations name their spans like this. They keep only a few cut messages, and often no output. */
const INTEGRATION_NAME = /^(openai|anthropic|llm|llamaindex|crewai)\./;

const requestSchema = z.object({
  session_name: optional(z.string()),
  session_id: optional(z.union([z.string(), z.number().transform(String)])),
  spans: z.array(z.unknown()).min(1),
});

// The package checks nothing that a user sets on a span, and a span is worth more than a count that makes no sense.
const amount = jsonSchema.optional().transform(amountOf);
const text = optional(jsonSchema.transform(asText));
const fields = optional(jsonSchema.transform((value) => (isJsonObject(value) ? value : { metadata: value })));

const wireSpanSchema = z.object({
  name: z.string().min(1),
  span_type: text,
  status: optional(z.enum(["ok", "error"])),
  started_at: isoTimeSchema,
  ended_at: optional(isoTimeSchema),
  duration_ms: amount,
  client_span_id: optional(idSchema),
  parent_client_span_id: optional(idSchema),
  parent_span_id: optional(idSchema),
  model: text,
  input: jsonSchema.default(null),
  output: jsonSchema.default(null),
  error_message: text,
  input_tokens: amount,
  output_tokens: amount,
  cost_usd: amount,
  metadata: fields,
});
type WireSpan = z.infer<typeof wireSpanSchema>;

function attributesOf(wire: WireSpan, kind: SpanKind): Span["attributes"] {
  // A hand-made LLM span holds what its author chose to set, which is the whole prompt only if it lists messages.
  const hasMessages = Array.isArray(wire.input) || (typeof wire.input === "object" && "messages" in (wire.input ?? {}));
  const isAbridged = kind === "llm_call" && INTEGRATION_NAME.test(wire.name);
  return {
    ...wire.metadata,
    span_type: wire.span_type ?? "chain",
    ...(wire.span_type === "embedding" && { [ATTRIBUTE.operation]: "embeddings" }),
    ...((isAbridged || wire.input === null || (kind === "llm_call" && !hasMessages)) && {
      [ATTRIBUTE.partialInput]: true,
    }),
    ...((isAbridged || wire.output === null) && { [ATTRIBUTE.partialOutput]: true }),
  };
}

function spanOf(wire: WireSpan, id: string, traceId: string): Span {
  const kind = KINDS.get(wire.span_type) ?? "custom";
  const failed = wire.status === "error" || Boolean(wire.error_message);
  const end = wire.ended_at ?? (wire.duration_ms ? wire.started_at + wire.duration_ms : undefined);
  const usage = definedFields({
    inputTokens: wire.input_tokens,
    outputTokens: wire.output_tokens,
    costUsd: wire.cost_usd,
  });
  return definedFields({
    id,
    traceId,
    parentId: wire.parent_span_id ?? wire.parent_client_span_id ?? null,
    kind,
    name: kind === "tool_call" ? wire.name.replace(/^tool\.(?=.)/, "") : wire.name,
    startTime: wire.started_at,
    endTime: end === undefined ? null : Math.min(Math.max(end, wire.started_at), MAX_TIME),
    // The session has ended by the time it is sent, so a span with no end is not still running.
    status: failed ? "error" : "ok",
    input: wire.input,
    output: wire.output,
    error: failed ? errorFromText(wire.error_message ?? "") : null,
    model: wire.model,
    usage: Object.keys(usage).length > 0 ? usage : null,
    attributes: attributesOf(wire, kind),
  });
}

/** One request of the agentdecode protocol is one trace. Its id comes from its spans, so that a retry is recognised. */
export function decodeAgentdecode(body: Json): Decoded {
  const request = parseOrRefuse(requestSchema, body, "agentdecode request");
  const { accepted, rejected } = parseEach(wireSpanSchema, request.spans, "spans");
  if (accepted.length === 0) return { fragments: [], rejected };

  const ids = accepted.map((wire, index) => wire.client_span_id ?? contentId([index, wire as Json]).slice(0, 16));
  // Ids that are not the package's random ones may count from 1 in every run, so their times tell those apart.
  const marks = ids.map((id, index) => (/^[\da-f]{16}$/.test(id) ? id : `${id} ${accepted[index]?.started_at}`));
  const traceId = contentId([request.session_id ?? null, request.session_name ?? null, ...new Set(marks.sort())]);
  const byId = new Map(accepted.map((wire, index) => [ids[index], spanOf(wire, ids[index] ?? "", traceId)]));
  const spans = keepListedOrder([...byId.values()]);

  const ordered = orderSpans(spans);
  const tops = ordered.filter(({ parentId }) => !byId.has(parentId ?? ""));
  const [first, last] = [tops[0], tops.at(-1)];
  const derived = deriveHeader(traceId, ordered);
  const header = definedFields({
    ...derived,
    name: request.session_name || "Unnamed Session",
    // An exception that leaves a span ends the session, unless the program caught it and went on.
    status: last?.status ?? derived.status,
    error: last?.error ?? null,
    output: first === last ? derived.output : deriveHeader(traceId, last ? [last] : []).output,
    sessionId: request.session_id || undefined,
  });
  return { fragments: [{ traceId, header, spans }], rejected };
}
