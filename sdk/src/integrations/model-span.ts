import type { RecordedRequest, RecordedResponse } from "../../../core/model/index.js";
import { ATTRIBUTE, isJsonObject, type Json, type JsonObject } from "../../../core/model/index.js";
import type { Fields } from "../tracing/live.js";
import { requestAttributes, responseAttributes } from "../tracing/llm-attributes.js";
import type { SpanStart } from "../tracing/recording-span.js";

export interface ModelCall {
  provider: string | undefined;
  model: string | undefined;
  /** Undefined while it is unknown, or where the app asked for it not to be recorded. */
  input: JsonObject | undefined;
  attributes?: Fields;
}

/** The start of an LLM span, alike for every integration. */
export function modelSpanStart({ provider, model, input, attributes }: ModelCall): SpanStart {
  return {
    kind: "llm_call",
    name: model ?? provider ?? "model",
    model,
    input,
    hashRequest: true,
    attributes: {
      ...(input?.messages ? requestAttributes(input as RecordedRequest) : undefined),
      [ATTRIBUTE.provider]: provider,
      ...attributes,
    },
  };
}

export function replyAttributes(output: Json | undefined): Fields {
  return isJsonObject(output) && "content" in output ? responseAttributes(output as RecordedResponse) : {};
}

/** An embeddings call, which holds no conversation. Its vectors are large and tell a reader nothing. */
export const EMBEDDINGS = {
  call: (model: string | undefined, input: Json) => ({
    input: { ...(model && { model }), input },
    attributes: { [ATTRIBUTE.operation]: "embeddings" },
  }),
  output(vectors: (Json | undefined)[]): JsonObject {
    const [first] = vectors;
    const dimensions = typeof first === "string" ? Buffer.byteLength(first, "base64") / 4 : Object(first).length;
    return { embeddings: vectors.length, ...(dimensions && { dimensions }) };
  },
};
