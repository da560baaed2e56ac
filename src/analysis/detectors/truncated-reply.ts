import type { ModelStep } from "../../../core/conversation/index.js";
import { ATTRIBUTE, CUT_PREFIX } from "../../../core/model/index.js";
import { defineDetector } from "./detector.js";
import { turnsOf } from "./turns.js";

const OUT_OF_TOKENS = /^(?:length|max_?(?:output_?)?tokens|model_length|model_context_window_exceeded)$/i;
const FILTERED = /^(?:content[-_]filter(?:ed)?|safety|recitation|prohibited_content|guardrail_intervened)$/i;
const DANGLING = /\w,? (?:the|an|and|or|but|of|your|because|which|with|will|been)$|[a-z],? [a-z]+,$/;
const SIGN_OFF = /\n[A-Z][a-z]+(?: [a-z]+){1,2},$/;
/** Sentences that end in a full stop, all but the last. In a short reply that is only a manner of writing. */
const UNFINISHED = /[a-z\d)]\. [A-Z][^\n.!?:]*(?: [a-z]+){3}$/;
/** A caller who allows no more than this wants one word, and cuts the reply on purpose. */
const DELIBERATE_LIMIT = 5;

export const truncatedReply = defineDetector({
  name: "truncated-reply",
  description: "The model's reply was cut off by the token limit or a content filter, or stops in mid-sentence.",
  *detect(run) {
    for (const step of run.modelSteps) {
      const cut = cutOf(step);
      if (!cut) continue;
      yield {
        severity: cut.isProved && !turnsOf(run).retryOf(step) ? "error" : "warning",
        span: step.span,
        message: `The model's reply ${cut.what}.`,
        title: `The model's reply ${cut.what}`,
        evidence: {
          finishReason: step.finishReason,
          maxTokens: step.request?.maxTokens,
          outputTokens: step.span.usage?.outputTokens,
          ending: step.response?.content?.slice(-120).toWellFormed(),
        },
      };
    }
  },
});

function cutOf({ span, request, response, finishReason }: ModelStep): { what: string; isProved: boolean } | undefined {
  const limit = request?.maxTokens ?? Number.POSITIVE_INFINITY;
  if (span.status !== "ok" || limit <= DELIBERATE_LIMIT) return undefined;
  if (OUT_OF_TOKENS.test(finishReason ?? "")) return { what: "was cut off at the token limit", isProved: true };
  if (FILTERED.test(finishReason ?? "")) return { what: "was stopped by a content filter", isProved: true };
  if (finishReason || !response) return undefined;
  const { content } = response;
  if ((span.usage?.outputTokens ?? 0) >= limit) return { what: "used up its token limit", isProved: false };
  if (
    !content ||
    response.toolCalls?.length ||
    span.attributes[ATTRIBUTE.partialOutput] ||
    content.includes(CUT_PREFIX)
  )
    return undefined;
  return stopsMidway(content.trim()) ? { what: "stops in the middle", isProved: false } : undefined;
}

function stopsMidway(text: string): boolean {
  if (/^\[?\s*\{\s*"/.test(text)) return text.split("{").length > text.split("}").length && !text.endsWith("}");
  return (
    leavesCodeOpen(text) ||
    (DANGLING.test(text.slice(-40)) && !SIGN_OFF.test(text.slice(-40))) ||
    (text.length > 160 && UNFINISHED.test(text.slice(-200)))
  );
}

function leavesCodeOpen(text: string): boolean {
  const parts = text.split("```");
  return parts.length % 2 === 0 && /^[\w+#-]*[ \t\r]*(?:\n|$)/.test(parts.at(-1) ?? "");
}
