import type { Json, JsonObject, SpanError, Usage } from "../../../core/model/index.js";

/** A model or tool call that is about to be made. `input` is what its span records, before redaction. */
export interface InterceptedCall {
  kind: "llm" | "tool";
  name: string;
  input: Json;
  /** The client's model, where the request names none. */
  model?: string | undefined;
}

/** How a call ended, as its span records it. */
export interface Outcome {
  output: Json;
  /** The call returned undefined, which `output` cannot tell from null. */
  isVoid?: true;
  error?: SpanError;
  /** The error's own plain members, such as `code` and `status`, by which an agent decides what to do next. */
  errorFields?: JsonObject;
  usage?: Usage;
  /** How the caller got the result, so that a replay hands it over the same way. Absent when unknown. */
  delivery?: "value" | "promise" | "iterator" | "async-iterator";
  /** What a provider integration needs, beyond `output`, to give the same HTTP response again. */
  wire?: Json;
}

/** Either the call is answered without being made, or it is made and its outcome reported. */
export type Interception = { replay: Outcome } | { record(outcome: Outcome): void };

/**
 * Lets a cassette answer calls in place of the real model or tool. This is the one hook that may throw into the app,
 * which asked for a replay. Calls made inside a tool are not intercepted.
 */
export interface Interceptor {
  begin(call: InterceptedCall): Interception;
}
