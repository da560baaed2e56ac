import { expect, it } from "vitest";
import { traceOf } from "../../formats/test-support/builders.js";
import { analyse } from "../analyse.js";
import { alarms, chat, says, testing, user, uses } from "../test-support/chat.js";
import { modelSpan, toolSpan } from "../test-support/spans.js";

const { found, severities } = testing("empty-reply");
const question = { role: "user", content: "Hi." };

it.each(["", " \n", null])("reports a reply of %j, also in mid-conversation", (content) => {
  expect(found(chat(user("Hi."), says(content)))).toMatchObject([{ severity: "error", spanId: "m1" }]);
  expect(severities(chat(user("Hi."), says(content), user("Hello?"), says("Hello.")))).toEqual(["error"]);
});

it("only notes one that was asked for again", () => {
  expect(
    severities(traceOf(modelSpan(1, [question], { content: "" }), modelSpan(2, [question], { content: "Hello." }))),
  ).toEqual(["info"]);
});

it("is silent on a tool call, a failed call and an output that was not recorded", () => {
  expect(found(chat(user("Hi."), uses("get", {}, "ok"), says("Hello.")))).toEqual([]);
  for (const fields of [
    { status: "error" },
    { output: null },
    { attributes: { partial_output: true } },
    { usage: { outputTokens: 300 } },
  ]) {
    expect(found(traceOf(modelSpan(1, [question], {}, fields as object)))).toEqual([]);
  }
});

it("reports a run whose own output is empty, but not one that returns nothing", () => {
  const tools = traceOf(toolSpan(1, "get", {}, "ok"));
  expect(severities({ ...tools, output: "" })).toEqual(["error"]);
  expect(severities({ ...tools, output: null })).toEqual([]);
  expect(severities({ ...traceOf(modelSpan(1, [question], { content: "Hello." })), output: "" })).toEqual(["warning"]);
});

it.each([
  { audio: { id: "audio_1" } },
  { images: [{ type: "image_url", image_url: { url: "data:image/png;base64,AA" } }] },
  { content: [{ type: "output_audio" }] },
])("does not take %j for empty", (reply) => {
  const message = { role: "assistant", content: "", ...reply };
  expect(found(chat(user("Hi."), message as any))).toEqual([]);
  expect(found(traceOf(modelSpan(1, [question], {}, { output: { choices: [{ message }] } } as object)))).toEqual([]);
});

it("takes the transcript of speech for the reply", () => {
  const spoken = { role: "assistant", content: null, audio: { id: "a", transcript: "I have cancelled it." } };
  const trace = chat(user("Cancel it."), uses("cancel_plan", {}, { error: "locked" }), spoken as any);
  expect([trace.output, alarms(trace)]).toEqual([
    spoken.audio.transcript,
    expect.arrayContaining(["error ignored-error"]),
  ]);
});

it("says, as each reader of replies does, that a reply was not recorded", () => {
  const gaps = (fields: object) =>
    analyse(traceOf(modelSpan(1, [question], { content: "Hello." }, fields))).summary.unchecked?.map(
      ({ detector }) => detector,
    );
  expect(gaps({ output: null })).toEqual(
    expect.arrayContaining(["empty-reply", "truncated-reply", "garbled-reply", "call-as-text"]),
  );
  expect(gaps({ output: { content: null }, usage: { outputTokens: 300 } })).toContain("empty-reply");
  expect(gaps({})).toBeUndefined();
});
