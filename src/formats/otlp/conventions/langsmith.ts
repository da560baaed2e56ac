// LangSmith's exporter writes GenAI attributes, with every step's payloads as its prompt and completion.
import { isJsonObject, type Json, structured } from "../../../../core/model/index.js";
import { type Convention, mapPayload, type OperationKind } from "../source.js";

/** These overrule its operation names, which call a prompt template a chat and a retriever an embedding. */
const KINDS = new Map<string, OperationKind>([
  ["llm", "llm_call"],
  ["embedding", "embeddings"],
  ["tool", "tool_call"],
  ["retriever", "retrieval"],
]);

/** A payload that is not an object is put inside one. */
const unwrap = (key: string) => (value: Json) =>
  isJsonObject(value) && key in value && Object.keys(value).length === 1 ? structured(value[key] ?? null) : value;

export const langSmith: Convention = (span) => {
  const type = span.text("langsmith.span.kind")?.toLowerCase();
  if (type === undefined) return {};
  return {
    kind: KINDS.get(type) ?? "custom",
    sessionId: span.text(...["session_id", "thread_id", "conversation_id"].map((key) => `langsmith.metadata.${key}`)),
    userId: span.text("langsmith.metadata.user_id"),
    metadata: span.under("langsmith.metadata."),
    input: mapPayload(span.payload("gen_ai.prompt"), unwrap("input")),
    output: mapPayload(span.payload("gen_ai.completion"), unwrap("output")),
  };
};
