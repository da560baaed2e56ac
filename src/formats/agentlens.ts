import { z } from "zod";
import { readRequest, readResponse } from "../../core/dialects/index.js";
import { ATTRIBUTE, definedFields, firstText, type Json, type Span, spanKindOf } from "../../core/model/index.js";
import type { Decoded } from "./fragment.js";
import { errorFromText, isoTimeSchema } from "./python.js";
import { amountSchema, idSchema, jsonObjectSchema, jsonSchema, optional, parseEach, parseOrRefuse } from "./schemas.js";
import { keepListedOrder } from "./span-order.js";

const stepSchema = z.object({
  id: idSchema,
  name: z.string(),
  start_time: isoTimeSchema,
  end_time: optional(isoTimeSchema),
  input: jsonSchema.default(null),
  output: jsonSchema.default(null),
  error: optional(z.string()),
});

const wireTraceSchema = stepSchema.extend({ metadata: optional(jsonObjectSchema), spans: z.array(z.unknown()) });

const wireSpanSchema = stepSchema.extend({
  parent_id: optional(idSchema),
  kind: z.string(),
  usage: optional(
    z.object({
      input_tokens: optional(amountSchema),
      output_tokens: optional(amountSchema),
      cost_usd: optional(amountSchema),
    }),
  ),
  attributes: optional(jsonObjectSchema),
});

function stepOf({ id, name, start_time, end_time, input, output, error }: z.infer<typeof stepSchema>) {
  return {
    id,
    name,
    startTime: start_time,
    endTime: end_time === undefined ? null : Math.max(end_time, start_time),
    status: error ? "error" : end_time === undefined ? "running" : "ok",
    input,
    output,
    error: error ? errorFromText(error) : null,
  } satisfies Partial<Span>;
}

function spanOf(wire: z.infer<typeof wireSpanSchema>, traceId: string): Span {
  const { usage, attributes = {} } = wire;
  const kind = spanKindOf(wire.kind) ?? "custom";
  const request = kind === "llm_call" ? readRequest(wire.input) : undefined;
  const response = kind === "llm_call" ? readResponse(wire.output) : undefined;
  return definedFields({
    ...stepOf(wire),
    ...(request && { input: request }),
    ...(response && { output: response }),
    traceId,
    parentId: wire.parent_id ?? null,
    kind,
    model:
      kind === "llm_call"
        ? firstText(attributes.model, request?.model, attributes[ATTRIBUTE.responseModel])
        : undefined,
    usage: usage
      ? definedFields({ inputTokens: usage.input_tokens, outputTokens: usage.output_tokens, costUsd: usage.cost_usd })
      : null,
    attributes,
  });
}

/** One line of an agentlens export. */
export function decodeAgentlens(value: Json): Decoded {
  const wire = parseOrRefuse(wireTraceSchema, value, "agentlens trace");
  const { accepted, rejected } = parseEach(wireSpanSchema, wire.spans, "spans");
  const header = { ...stepOf(wire), metadata: wire.metadata ?? {} };
  const spans = keepListedOrder(accepted.map((span) => spanOf(span, wire.id)));
  return { fragments: [{ traceId: wire.id, header, spans }], rejected };
}
