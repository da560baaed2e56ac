import type { Json, JsonObject } from "./json.js";
import type { Usage } from "./trace.js";

// Type aliases rather than interfaces, so that recorded messages are assignable to Json.

export type Role = "system" | "user" | "assistant" | "tool";

export type ToolCall = {
  id: string;
  name: string;
  /** The parsed arguments, or the model's own text where that was not JSON. */
  arguments: Json;
};

export type ToolSpec = {
  name: string;
  description?: string;
  /** A JSON Schema. */
  parameters?: JsonObject;
  /** MCP's `readOnlyHint`. */
  readOnly?: boolean;
};

export type Message = {
  role: Role;
  content: string | null;
  name?: string;
  toolCalls?: ToolCall[];
  /** On a tool message: the call that it answers. */
  toolCallId?: string;
  /** On a tool message: the sender flagged the result as a failure. */
  isError?: boolean;
  reasoning?: string;
  /** Parts that are not text, such as images, as the sender gave them. */
  attachments?: Json[];
};

export interface LLMRequest extends Omit<RecordedRequest, "messages"> {
  /** A bare string is one user message. */
  messages: string | Message[];
}

export interface LLMResponse extends RecordedResponse {
  toolCalls: ToolCall[];
  /** Null when the provider reported none. */
  usage: Usage | null;
  raw?: unknown;
}

export interface LLMClient {
  complete(request: LLMRequest): LLMResponse | Promise<LLMResponse>;
  model?: string | undefined;
  provider?: string | undefined;
}

/** The input of an LLM span, whichever provider or convention it came from. Other settings may stand beside these. */
export type RecordedRequest = {
  messages: Message[];
  model?: string;
  temperature?: number;
  maxTokens?: number;
  tools?: ToolSpec[];
  responseFormat?: Json;
};

/** The output of an LLM span, whichever provider or convention it came from. */
export type RecordedResponse = {
  content: string | null;
  toolCalls?: ToolCall[];
  model?: string;
  /** As the provider spells it: `stop`, `length`, `max_tokens`… */
  finishReason?: string;
  /** The provider's own words on why it stopped. */
  finishMessage?: string;
  /** Why the provider would not take the prompt. */
  blockReason?: string;
  /** The provider marked `content` as the model's refusal. */
  isRefusal?: boolean;
  reasoning?: string;
  attachments?: Json[];
};
