// Pydantic AI and Logfire follow the GenAI convention, and add these keys.
import { firstText, isJsonObject, valueAt } from "../../../../core/model/index.js";
import type { Convention, Payload } from "../source.js";
import { readMessageEvents } from "./gen-ai-events.js";

export const pydanticAi: Convention = (span) => {
  // Older versions list the convention's per-message events in an attribute.
  const listed = span.payload("events")?.value;
  const { messages, reply } = readMessageEvents(
    (Array.isArray(listed) ? listed.filter(isJsonObject) : []).map((attributes) => ({
      name: firstText(attributes["event.name"]) ?? "",
      time: null,
      attributes,
    })),
  );
  const inAttribute = (payload: Payload | undefined) => payload && { ...payload, from: ["events"] };
  const parameters = span.payload("model_request_parameters")?.value;
  const tools = ["function_tools", "output_tools"].flatMap((key) => valueAt(parameters, key) ?? []);
  const request = span.payload("request_data")?.value;
  return {
    // Logfire's own instrumentation of OpenAI and Anthropic once wrote nothing but the two bodies.
    likelyKind: valueAt(request, "messages") ? "llm_call" : undefined,
    model: firstText(valueAt(request, "model")),
    usage: {
      inputTokens: span.amount("gen_ai.aggregated_usage.input_tokens"),
      outputTokens: span.amount("gen_ai.aggregated_usage.output_tokens"),
      costUsd: span.amount("operation.cost"),
    },
    input: span.payload("tool_arguments"),
    output: span.payload("tool_response", "final_result"),
    messages: inAttribute(messages) ?? span.payload("pydantic_ai.all_messages", "request_data"),
    tools: tools.length > 0 ? { value: tools, from: [] } : undefined,
    reply: inAttribute(reply) ?? span.payload("response_data"),
  };
};
