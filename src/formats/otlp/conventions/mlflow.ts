// MLflow writes every attribute as JSON, its strings too.

import { readUsage } from "../../../../core/dialects/index.js";
import { firstText } from "../../../../core/model/index.js";
import { type Convention, mapPayload, type OperationKind, unquoted } from "../source.js";

const KINDS = new Map<string | undefined, OperationKind>([
  ["LLM", "llm_call"],
  ["CHAT_MODEL", "llm_call"],
  ["EMBEDDING", "embeddings"],
  ["TOOL", "tool_call"],
  ["RETRIEVER", "retrieval"],
  ["AGENT", "agent_step"],
]);

export const mlflow: Convention = (span) => {
  if (!span.has("mlflow.spanType")) return {};
  const payload = (name: string) => mapPayload(span.payload(`mlflow.${name}`), unquoted);
  return {
    kind: KINDS.get(firstText(payload("spanType")?.value)),
    model: firstText(payload("llm.model")?.value),
    usage: readUsage(payload("chat.tokenUsage")?.value),
    input: payload("spanInputs"),
    output: payload("spanOutputs"),
    tools: payload("chat.tools"),
  };
};
