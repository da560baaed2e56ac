import { expect, test } from "vitest";
import { Recorder, RecordingSpan } from "../../sdk/src/internal.js";
import { ToolSteps } from "./tool-steps.js";

const call = (id: string, city: string) => ({ id, name: "weather", arguments: { city } });
const asks = (...toolCalls: object[]) => ({ role: "assistant", content: null, toolCalls });
const result = (toolCallId: string, content: string) => ({ role: "tool", toolCallId, content });

/** Each exchange is the messages that were sent and the calls that the model answered with. */
function rebuilt(...exchanges: [messages: object[], toolCalls: object[]][]) {
  const recorder = new Recorder("test");
  const steps = new ToolSteps(recorder.context);
  for (const [messages, toolCalls] of exchanges) {
    const span = new RecordingSpan({ kind: "llm_call", name: "model", input: { messages } }, recorder.context);
    steps.see(span);
    span.end({ output: { content: "", toolCalls } });
    steps.see(span);
  }
  steps.finish();
  const tools = recorder.trace.spans.filter(({ kind }) => kind === "tool_call");
  return tools.map(({ input, output }: any) => `${input.city}: ${output}`);
}

const user = { role: "user", content: "Weather?" };
const [oslo, rome] = [call("a", "Oslo"), call("b", "Rome")];

test.each([
  ["together", [user, asks(oslo, rome), result("a", "cold"), result("b", "warm")]],
  ["each after its own call", [user, asks(oslo), result("a", "cold"), asks(rome), result("b", "warm")]],
  ["alone, where the provider keeps the history", [result("a", "cold"), result("b", "warm")]],
])("results are paired when they are sent %s", (_name, messages) => {
  expect(rebuilt([[user], [oslo, rome]], [messages, []])).toEqual(["Oslo: cold", "Rome: warm"]);
});

test("a server that gives every call one id does not get an old result paired with a new call", () => {
  const again = call("a", "Rome");
  const first = [user, asks(oslo), result("a", "cold")];
  const run = (...last: object[]) =>
    rebuilt([[user], [oslo]], [first, [again]], [[...first, asks(again), ...last], []]);
  expect(run(result("a", "warm"))).toEqual(["Oslo: cold", "Rome: warm"]);
  expect(run(user)).toEqual(["Oslo: cold", "Rome: null"]);
});

test("conversations that run at once with the same ids keep their own results", () => {
  const other = call("a", "Rome");
  const steps = rebuilt(
    [[user], [oslo]],
    [[user], [other]],
    [[user, asks(other), result("a", "warm")], []],
    [[user, asks(oslo), result("a", "cold")], []],
  );
  expect(steps).toEqual(["Rome: warm", "Oslo: cold"]);
});
