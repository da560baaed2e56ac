import { describe, expect, it } from "vitest";
import { succeeded } from "../../core/conversation/index.js";
import { type span, traceOf } from "../formats/test-support/builders.js";
import { conversationOf } from "./conversation.js";
import { alarms, chat, says, system, together, user, uses } from "./test-support/chat.js";
import { asked, modelSpan, toolSpan } from "./test-support/spans.js";

const question = { role: "user", content: "Where are A and B?" };
const request = (id: string, order: string) => ({ id, name: "get_order", arguments: { order } });
const answer = (toolCallId: string, content: string) => ({ role: "tool", toolCallId, content });

describe("threads", () => {
  it("gives each model call only what is new to it", () => {
    const { modelSteps } = conversationOf(
      chat(system("Be brief."), user("Hi."), uses("get", {}, "found"), says("Here."), user("Thanks."), says("Bye.")),
    );
    expect(modelSteps.map(({ newMessages }) => newMessages.map(({ message }) => message.content))).toEqual([
      ["Be brief.", "Hi."],
      ["found"],
      ["Thanks."],
    ]);
  });

  it("keeps a sub-agent apart, and follows a history whose start was changed", () => {
    const reply = { role: "assistant", content: "I will ask." };
    const { modelSteps } = conversationOf(
      traceOf(
        modelSpan(1, [{ role: "system", content: "9:00" }, question], { content: reply.content }),
        modelSpan(2, [{ role: "user", content: "Find A." }], { content: "In Oslo." }),
        modelSpan(3, [{ role: "system", content: "9:01" }, reply, { role: "user", content: "Well?" }], {
          content: "Oslo.",
        }),
      ),
    );
    expect(modelSteps.map(({ thread }) => thread)).toEqual([0, 1, 0]);
  });

  it.each<[string, object[], object?]>([
    ["the provider keeps the history", [question], { partial_input: true }],
    ["it opens with a result", [answer("c1", "ok")]],
    ["a message was cut", [{ role: "user", content: "A[TRUNCATED: 900 characters]" }]],
    ["a message has an image", [{ ...question, attachments: [{ type: "image" }] }]],
    ["no message is recorded", []],
  ])("knows that the input is not whole when %s", (_, messages, attributes = {}) => {
    const trace = traceOf(modelSpan(1, messages, { content: "Hi." }, { attributes } as object));
    expect(conversationOf(trace).modelSteps[0]?.inputIsWhole).toBe(false);
  });
});

describe("calls", () => {
  const first = modelSpan(1, [question], { toolCalls: [request("c1", "A"), request("c2", "B")] });
  const results = (...spans: ReturnType<typeof span>[]) =>
    conversationOf(traceOf(...spans)).calls.map((call) => [call.request?.id, call.result]);

  it("pairs tools that ran in another order by their ids, or else by their arguments", () => {
    const byId = (n: number, id: string) => toolSpan(n, "get_order", null, id, { attributes: { tool_call_id: id } });
    expect(results(first, byId(2, "c2"), byId(3, "c1"))).toEqual([
      ["c2", "c2"],
      ["c1", "c1"],
    ]);
    expect(
      results(first, toolSpan(2, "getOrder", { order: "B" }, "b"), toolSpan(3, "getOrder", { order: "A" }, "a")),
    ).toEqual([
      ["c2", "b"],
      ["c1", "a"],
    ]);
  });

  it("reads results from the next request where tools are not traced", () => {
    const history = [question, asked(request("c1", "A"), request("c2", "B")), answer("c2", "b"), answer("c1", "a")];
    expect(results(first, modelSpan(2, history, { content: "Here." }))).toEqual([
      ["c1", "a"],
      ["c2", "b"],
    ]);
  });

  it("recognises a request that comes back in the history under another id", () => {
    const history = [question, asked(request("x1", "A"), request("x2", "B")), answer("x1", "a"), answer("x2", "b")];
    expect(results(first, modelSpan(2, history, { content: "Here." }))).toEqual([
      ["c1", "a"],
      ["c2", "b"],
    ]);
  });

  it("pairs calls whose ids repeat", () => {
    const [a, b] = [request("c1", "A"), request("c1", "B")];
    const history = [question, asked(a), answer("c1", "a"), asked(b), answer("c1", "b")];
    const spans = [
      modelSpan(1, history.slice(0, 1), { toolCalls: [a] }),
      modelSpan(2, history.slice(0, 3), { toolCalls: [b] }),
      modelSpan(3, history, { content: "Here." }),
    ];
    expect(results(...spans).map(([, result]) => result)).toEqual(["a", "b"]);
  });

  it("marks the calls of an earlier run as inherited", () => {
    const history = [question, asked(request("c1", "A")), answer("c1", "a"), { role: "user", content: "Thanks." }];
    expect(conversationOf(traceOf(modelSpan(1, history, { content: "Bye." }))).calls).toMatchObject([
      { inherited: true, result: "a" },
    ]);
  });

  it("tells thrown and returned failures from successes and from calls with no result", () => {
    const calls = together(
      uses("a", {}, new Error("boom")),
      uses("b", {}, { ok: false }),
      uses("c", {}, "ok"),
      uses("d", {}),
    );
    expect(conversationOf(chat(user("Go."), calls)).calls.map((call) => call.failure?.how ?? succeeded(call))).toEqual([
      "threw",
      "returned",
      true,
      false,
    ]);
  });
});

it("lists the run's output as a reply, unless the model said the same", () => {
  const trace = traceOf(modelSpan(1, [question], { content: "Here." }));
  const replies = (output: any) =>
    conversationOf({ ...trace, output }).replies.map(({ text, place }) => [text, place.path]);
  expect(replies("Here.")).toEqual([["Here.", ["output", "content"]]]);
  expect(replies({ answer: "There." }).at(-1)).toEqual(["There.", ["output", "answer"]]);
});

it("takes the reply of an LLM span around a whole loop to come after the tools inside it", () => {
  const request = { role: "user", content: "Refund my last order" };
  const loop = modelSpan(1, [request], { content: "I have refunded order B-99812." }, { endTime: 9 });
  const after = (result: string) =>
    alarms(
      traceOf(
        loop,
        toolSpan(2, "get_orders", {}, { id: "B-99812" }, { parentId: loop.id }),
        toolSpan(4, "refund_order", { order_id: "B-99812" }, result, { parentId: loop.id }),
      ),
    );
  expect(after("refunded")).toEqual([]);
  expect(after("Error: the card has expired")).toContain("error ignored-error");
});
