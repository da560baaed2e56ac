import { expect, it } from "vitest";
import { assembleTrace } from "../../formats/assemble.js";
import { decodeSpans, otlpSpan, traceOf } from "../../formats/test-support/builders.js";
import { decodeTranscript } from "../../formats/transcript.js";
import { alarms, chat, findings, says, user } from "../test-support/chat.js";
import { modelSpan } from "../test-support/spans.js";

const question = { role: "user", content: "Go." };
const answered = (output: object) => traceOf(modelSpan(1, [question], {}, { output } as object));
const byOtlp = (attributes: object) =>
  assembleTrace(decodeSpans(otlpSpan(1, { "gen_ai.operation.name": "chat", ...attributes })).fragments);
const told = (trace: any) =>
  findings(trace).map(({ severity, detector, message }) => `${severity} ${detector}: ${message}`);
const refusal = { role: "assistant", content: null, refusal: "I cannot help with the" };
const refusalItem = { type: "message", role: "assistant", content: [{ type: "refusal", refusal: "No." }] };
const REFUSED = "refused-reply: The model refused to answer.";

it.each([
  [{ choices: [{ message: refusal, finish_reason: "stop" }] }, `warning ${REFUSED}`],
  [{ output: [{ type: "reasoning", summary: [] }, refusalItem] }, `warning ${REFUSED}`],
  [{ role: "assistant", content: [], stop_reason: "refusal" }, `error ${REFUSED}`],
  [{ promptFeedback: { blockReason: "OTHER" } }, "error refused-reply: A safety filter blocked the prompt (OTHER)."],
  [
    { candidates: [{ finishReason: "SPII" }] },
    "error refused-reply: A safety filter blocked the model's reply (SPII).",
  ],
  [
    { output: { message: { role: "assistant", content: [{ text: "Sorry." }] } }, stopReason: "guardrail_intervened" },
    "error refused-reply: A safety filter blocked the model's reply (guardrail_intervened).",
  ],
  [
    { output: { message: { role: "assistant", content: [] } }, stopReason: "malformed_model_output" },
    "error refused-reply: The provider rejected the model's reply as malformed (malformed_model_output).",
  ],
  [
    { candidates: [{ content: {}, finishReason: "MALFORMED_FUNCTION_CALL" }] },
    "error invalid-arguments: The provider rejected the model's tool call as malformed (MALFORMED_FUNCTION_CALL), so it never ran.",
  ],
])("tells %j for what it is, and nothing else", (output, finding) => {
  expect(told(answered(output))).toEqual([finding]);
  expect(told(byOtlp({ "output.value": JSON.stringify(output) }))).toEqual([finding]);
});

it("keeps the provider's explanation", () => {
  const output = { role: "assistant", content: [], stop_reason: "refusal", stop_details: { explanation: "Malware." } };
  expect(findings(answered(output))).toMatchObject([{ evidence: { explanation: "Malware." } }]);
});

it("reads a transcript, a finish reason with no content, and the Agent Development Kit's code", () => {
  expect(told(decodeTranscript([question, refusal]))).toEqual([`warning ${REFUSED}`]);
  expect(told(decodeTranscript([question, { type: "reasoning", summary: [] }, refusalItem]))).toEqual([
    `warning ${REFUSED}`,
  ]);
  expect(alarms(chat(user("Go."), says(null, "malformed_tool_use")))).toEqual(["error invalid-arguments"]);
  expect(alarms(byOtlp({ "gen_ai.response.finish_reasons": '["content_filter"]' }))).toEqual(["error refused-reply"]);
  const blocked = JSON.stringify({ error_code: "PROHIBITED_CONTENT" });
  expect(alarms(byOtlp({ "gcp.vertex.agent.llm_response": blocked }))).toEqual(["error refused-reply"]);
});

it("is only a warning when the model was asked again, and silent on an ordinary end", () => {
  const tries = [{ finishReason: "SAFETY" }, { content: "Here." }].map((reply, n) => modelSpan(n, [question], reply));
  expect(alarms(traceOf(...tries))).toEqual(["warning refused-reply"]);
  const message = { role: "assistant", content: "Here.", refusal: null };
  expect(told(answered({ choices: [{ message, finish_reason: "stop" }] }))).toEqual([]);
});
