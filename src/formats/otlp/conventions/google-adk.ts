// Google's Agent Development Kit follows the GenAI convention, but keeps content under keys of its own.
import { isJsonObject } from "../../../../core/model/index.js";
import type { Convention, Payload } from "../source.js";

/** It writes an empty object where content is switched off or does not apply. */
const unlessEmpty = (payload: Payload | undefined) =>
  isJsonObject(payload?.value) && Object.keys(payload.value).length === 0 ? undefined : payload;

export const googleAdk: Convention = (span) => {
  const output = unlessEmpty(span.payload("gcp.vertex.agent.tool_response"));
  return {
    // After parallel calls it adds a span that holds their results together.
    kind: /^(execute_tool )?\(merged( tools)?\)$/.test(span.text("gen_ai.tool.name") ?? span.name)
      ? "custom"
      : undefined,
    sessionId: span.text("gcp.vertex.agent.session_id"),
    input: output && span.payload("gcp.vertex.agent.tool_call_args"),
    output,
    messages: unlessEmpty(span.payload("gcp.vertex.agent.llm_request")),
    reply: unlessEmpty(span.payload("gcp.vertex.agent.llm_response")),
  };
};
