import type { RecordedRequest, RecordedResponse } from "../../../core/model/index.js";
import { ATTRIBUTE } from "../../../core/model/index.js";
import type { Fields } from "./live.js";

/** What an LLM span says of its request. Members that are undefined are not recorded. */
export function requestAttributes(request: RecordedRequest): Fields {
  const tools = Array.isArray(request.tools) ? request.tools : [];
  return {
    model: request.model,
    temperature: request.temperature,
    max_tokens: request.maxTokens,
    n_messages: request.messages?.length,
    n_tools: tools.length,
    tool_names: tools.map((tool) => tool?.name),
    response_format: request.responseFormat,
  };
}

export function responseAttributes(response: RecordedResponse): Fields {
  return { [ATTRIBUTE.responseModel]: response.model, n_tool_calls: response.toolCalls?.length ?? 0 };
}
