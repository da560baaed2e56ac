import { readRequest } from "../../../core/dialects/index.js";
import type { JsonObject } from "../../../core/model/index.js";
import { defined, objectOf } from "./fields.js";

/**
 * The fields that steer a reply. The rest are about transport, billing or storage: they may hold credentials, and
 * their ids change from run to run, which would keep a cassette from matching.
 */
const STEERING_FIELDS = [
  ["model", "messages", "input", "system", "instructions", "tools", "functions", "tool_choice", "parallel_tool_calls"],
  ["temperature", "top_p", "top_k", "frequency_penalty", "presence_penalty", "seed", "n", "stop", "stop_sequences"],
  ["max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "maxTokens"],
  ["reasoning", "reasoning_effort", "thinking"],
].flat();

/** An LLM span's input, from a request in any provider's or framework's words. One that cannot be read is kept as is. */
export function recordedRequest(request: JsonObject): JsonObject {
  const fields = defined({
    ...Object.fromEntries(STEERING_FIELDS.map((key) => [key, request[key] ?? undefined])),
    responseFormat:
      request.response_format ?? objectOf(request.text).format ?? objectOf(request.output_config).format ?? undefined,
  });
  return readRequest(fields) ?? fields;
}
