import type { ModelStep } from "../../../core/conversation/index.js";
import { ATTRIBUTE, cachedByName, firstText } from "../../../core/model/index.js";
import type { Abstention } from "./detector.js";

/** Why a provider ended a reply before the model had finished. */
export type Stop = "tokens" | "time" | "refusal" | "filter" | "prompt" | "malformed-call" | "malformed-output";

const STOPS: [Stop, RegExp][] = [
  ["tokens", /^(?:length|max_?(?:output_?)?tokens|model_length|model_context_window_exceeded)$/],
  ["time", /^server_timeout$/],
  ["refusal", /^refusal$/],
  ["filter", /^(?:content_filter(?:ed)?|guardrail_intervened|blocklist|spii|model_armor|jailbreak|error_toxic)$/],
  ["filter", /^(?:image_)?(?:safety|recitation|prohibited_content)$/],
  ["malformed-call", /^(?:malformed_(?:function_call|tool_use)|unexpected_tool_call)$/],
  ["malformed-output", /^(?:malformed_(?:model_output|response)|schema_enforcement_failed)$/],
];

const stopNamed = cachedByName((reason): Stop | null => {
  const name = reason
    .toLowerCase()
    .replaceAll("-", "_")
    .replace(/^finish_?reason[._]/, "");
  return STOPS.find(([, names]) => names.test(name))?.[0] ?? null;
});

/** Undefined for an ordinary end, and where no reason is recorded. */
export function stopOf({ response, finishReason }: ModelStep): Stop | undefined {
  if (response?.blockReason) return "prompt";
  if (response?.isRefusal) return "refusal";
  return (typeof finishReason === "string" && stopNamed(finishReason)) || undefined;
}

export const UNRECORDED_REPLY: Abstention = { unchecked: "a model's reply was not recorded" };
export const CUT_REPLY: Abstention = { unchecked: "only part of a long reply was recorded" };

/** The call worked, and the trace does not hold what the model said. */
export function lacksReply({ span, response }: ModelStep): boolean {
  if (span.status !== "ok" || response?.blockReason) return false;
  if (span.attributes[ATTRIBUTE.partialOutput] !== true) return span.output === null;
  const text = firstText(response?.content);
  return !response?.toolCalls?.length && (text === undefined || text === "__REDACTED__");
}
