// Langfuse's SDKs make OpenTelemetry spans, which any other exporter of the same process also sends.
import { amountOf, readUsage, sumOfKnown } from "../../../../core/dialects/index.js";
import { isJsonObject, type Json, type Usage, valueAt } from "../../../../core/model/index.js";
import { pythonArguments } from "../../python.js";
import { type Convention, mapPayload, type OperationKind, unquoted } from "../source.js";

const KINDS = new Map<string | undefined, OperationKind>([
  ["generation", "llm_call"],
  ["embedding", "embeddings"],
  ["tool", "tool_call"],
  ["retriever", "retrieval"],
  ["agent", "agent_step"],
]);

/** Its own counts do not overlap: the input is the sum of all that have "input" in their names, and so the output. */
function usageOf(details: Json | undefined): Usage | undefined {
  if (!isJsonObject(details) || !("input" in details)) return readUsage(details);
  const sum = (name: RegExp) =>
    sumOfKnown(Object.entries(details).map(([key, count]) => (name.test(key) ? amountOf(count) : undefined)));
  return {
    inputTokens: sum(/input/),
    outputTokens: sum(/output/),
    cacheReadTokens: sum(/cache_read|cached/),
    cacheWriteTokens: sum(/cache_(creation|write)/),
    reasoningTokens: sum(/reasoning/),
  };
}

export const langfuse: Convention = (span) => {
  const type = span.text("langfuse.observation.type");
  if (type === undefined) return {};
  const payload = (name: string) => span.payload(`langfuse.observation.${name}`);
  const ofTrace = (name: string) => (type === "span" ? span.payload(`langfuse.trace.${name}`) : undefined);
  const usage = usageOf(payload("usage_details")?.value);
  const cost = (key: string) => amountOf(valueAt(payload("cost_details")?.value, key));
  return {
    kind: KINDS.get(type),
    model: span.text("langfuse.observation.model.name"),
    usage: { ...usage, costUsd: cost("total") ?? sumOfKnown([cost("input"), cost("output")]) },
    sessionId: span.text("langfuse.session.id"),
    userId: span.text("langfuse.user.id"),
    metadata: span.under("langfuse.trace.metadata."),
    input: mapPayload(payload("input") ?? ofTrace("input"), (input) => pythonArguments(unquoted(input))),
    output: mapPayload(payload("output") ?? ofTrace("output"), unquoted),
    settings: payload("model.parameters"),
  };
};
