import { isJsonObject, type Json, structured, valueAt } from "../../../../core/model/index.js";
import { pythonArguments } from "../../python.js";
import { contentParts } from "../content.js";
import { type Convention, mapPayload, type OperationKind, unquoted } from "../source.js";

const KINDS = new Map<string | undefined, OperationKind>([
  ["chat", "llm_call"],
  ["completion", "llm_call"],
  ["embedding", "embeddings"],
  ["tool", "tool_call"],
  ["agent", "agent_step"],
  ["workflow", "agent_step"],
  ["task", "custom"],
  ["rerank", "custom"],
]);

function messageOf(defaultRole: string) {
  return (entry: Json): Json =>
    isJsonObject(entry)
      ? { ...entry, role: entry.role ?? defaultRole, content: contentParts(entry.content ?? entry.user ?? null) }
      : entry;
}

/** Its LangChain handler records the callback's own arguments, with the step's payload among them. */
function callbackPayload(value: Json, ...keys: string[]): Json {
  if (!isJsonObject(value) || !("kwargs" in value)) return value;
  return structured(keys.map((key) => valueAt(value, key)).find((payload) => payload !== undefined) ?? value);
}

export const openLlmetry: Convention = (span) => {
  if (!span.has("traceloop.", "llm.", "gen_ai.prompt", "gen_ai.completion")) return {};
  const kind = KINDS.get(span.text("llm.request.type", "traceloop.span.kind"));
  const property = (name: string) => span.text(`traceloop.association.properties.${name}`);
  return {
    kind,
    toolName: span.text("traceloop.entity.name"),
    finishReason: span.text("llm.response.finish_reason", "llm.response.stop_reason"),
    usage: { reasoningTokens: span.amount("llm.usage.reasoning_tokens") },
    totalTokens: span.amount("llm.usage.total_tokens"),
    sessionId: property("session_id") ?? property("thread_id") ?? property("chat_id"),
    userId: property("user_id") ?? span.text("llm.user"),
    metadata: span.under("traceloop.association.properties."),
    input: mapPayload(span.payload("traceloop.entity.input"), (value) =>
      callbackPayload(pythonArguments(value), "inputs", "input_str"),
    ),
    output: mapPayload(span.payload("traceloop.entity.output"), (value) =>
      callbackPayload(unquoted(value), "outputs", "output"),
    ),
    messages: span.list("gen_ai.prompt", messageOf("user")),
    tools: span.list("llm.request.functions"),
    reply: span.list("gen_ai.completion", messageOf("assistant")),
  };
};
