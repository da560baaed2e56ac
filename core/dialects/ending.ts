import type { RecordedResponse } from "../model/index.js";
import { definedFields, firstText, type Json, valueAt } from "../model/index.js";

type Holder = Json | undefined;
type Ending = Pick<RecordedResponse, "finishReason" | "finishMessage" | "blockReason">;

export function finishReasonOf(holder: Holder): string | undefined {
  if (valueAt(holder, "amazon-bedrock-guardrailAction") === "INTERVENED") return "guardrail_intervened";
  return firstText(
    valueAt(holder, "finish_reason"),
    valueAt(holder, "finishReason"),
    valueAt(holder, "finishReason", "unified"),
    valueAt(holder, "stop_reason"),
    valueAt(holder, "stopReason"),
    valueAt(holder, "done_reason"),
    valueAt(holder, "incomplete_details", "reason"),
  );
}

export function blockReasonOf(holder: Holder): string | undefined {
  const feedback = valueAt(holder, "promptFeedback") ?? valueAt(holder, "prompt_feedback");
  const reason = firstText(valueAt(feedback, "blockReason"), valueAt(feedback, "block_reason"));
  return reason?.endsWith("UNSPECIFIED") ? undefined : reason;
}

const finishMessageOf = (holder: Holder) =>
  firstText(
    valueAt(holder, "finishMessage"),
    valueAt(holder, "finish_message"),
    valueAt(holder, "stop_details", "explanation"),
    valueAt(holder, "promptFeedback", "blockReasonMessage"),
  );

/** Why a reply ended, by the first of `holders` that says. */
export function readEnding(holders: Holder[]): Ending {
  const given = holders.filter((holder) => holder != null);
  return definedFields({
    finishReason: firstText(...given.map(finishReasonOf)),
    finishMessage: firstText(...given.map(finishMessageOf)),
    blockReason: firstText(...given.map(blockReasonOf)),
  });
}

function refusalOf(entry: Holder): string | undefined {
  const content = valueAt(entry, "content") ?? valueAt(entry, "parts");
  const part = [entry, ...(Array.isArray(content) ? content : [])].find((each) => valueAt(each, "type") === "refusal");
  return firstText(
    valueAt(entry, "refusal"),
    valueAt(entry, "additional_kwargs", "refusal"),
    ...(part ? ["refusal", "content", "text"].map((key) => valueAt(part, key)) : []),
  );
}

/** The reply, marked as a refusal if one of the messages or parts that it was read from is. */
export function withRefusal<Reply extends RecordedResponse>(reply: Reply, entries: Holder[]): Reply {
  const refusal = entries.map(refusalOf).find(Boolean);
  return refusal ? { ...reply, content: reply.content || refusal, isRefusal: true } : reply;
}
