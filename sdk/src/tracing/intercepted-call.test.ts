import { Readable } from "node:stream";
import { describe, expect, it, type Mock, vi } from "vitest";
import { MockLLM, run, wrapLLM, wrapTool } from "../index.js";
import { withContext, withInterceptor } from "./context.js";
import type { InterceptedCall, Interceptor, Outcome } from "./interceptor.js";
import { startSpan } from "./span.js";
import { outline, record } from "./test-support/record.js";

function recording<T>(fn: () => T) {
  const calls: [InterceptedCall, Outcome][] = [];
  const result = withInterceptor({ begin: (call) => ({ record: (outcome) => calls.push([call, outcome]) }) }, fn);
  return { calls, result };
}

const replaying = <T>(replay: Outcome, fn: () => T) => withInterceptor({ begin: () => ({ replay }) }, fn);

describe("an interceptor", () => {
  it("is told each call and its outcome, in nested runs too, but not of calls inside a tool", async () => {
    const llm = wrapLLM(new MockLLM([], { default: "Yes" }));
    const ask = wrapTool(async (question: string) => llm.complete({ messages: question }).content, { name: "ask" });
    const { calls, result } = recording(() =>
      run("agent", () => ask("Sure?").then(() => llm.complete({ messages: "a" }))),
    );
    await result;
    expect(calls).toMatchObject([
      [
        { kind: "tool", name: "ask", input: { question: "Sure?" } },
        { output: "Yes", delivery: "promise" },
      ],
      [{ kind: "llm" }, { output: { content: "Yes" }, usage: { outputTokens: 1 }, delivery: "value" }],
    ]);
  });

  it("is told of failures and of a generator's items", () => {
    const failing = wrapTool(function* () {
      yield 1;
      throw new RangeError("no more");
    });
    const { calls } = recording(() => expect(() => [...failing()]).toThrow("no more"));
    expect(calls[0]![1]).toMatchObject({ output: [1], error: { type: "RangeError" }, delivery: "iterator" });
  });

  it("answers in place of a tool, the way that the tool would", async () => {
    const real = vi.fn();
    const error = { type: "RefundError", message: "declined" };
    const output = [{ n: 1 }];
    expect(replaying({ output }, wrapTool(real))).toEqual(output);
    expect(replaying({ output }, wrapTool(real))).not.toBe(output);
    await expect(replaying({ output, delivery: "promise" }, wrapTool(real))).resolves.toEqual(output);
    expect([...replaying({ output, delivery: "iterator" }, wrapTool(real))]).toEqual(output);
    expect(await Readable.from(replaying({ output, delivery: "async-iterator" }, wrapTool(real))).toArray()).toEqual(
      output,
    );
    const asyncTool = wrapTool(async () => real());
    await expect(replaying({ output: null, error }, asyncTool)).rejects.toMatchObject({ name: "RefundError" });
    expect(real).not.toHaveBeenCalled();
  });

  it("answers in place of a model, and the span is as if it had been called", async () => {
    const usage = { inputTokens: 5 };
    const { spans } = await record(() => {
      const complete = () => wrapLLM(new MockLLM()).complete({ messages: "Hi" });
      expect(replaying({ output: { content: "Hello" }, usage }, complete)).toEqual({
        content: "Hello",
        toolCalls: [],
        usage,
      });
    });
    expect(spans).toMatchObject([{ output: { content: "Hello" }, usage, attributes: { n_tool_calls: 0 } }]);
  });

  it("may refuse a call, which then fails with its error", async () => {
    const divergence = new Error("the request changed");
    const begin = () => {
      throw divergence;
    };
    const tool = wrapTool(async () => 1);
    const { spans } = await record(() => expect(withInterceptor({ begin }, tool)).rejects.toBe(divergence));
    expect(spans).toMatchObject([{ status: "error" }]);
  });

  it("sees a wrapped tool that a framework's span stands for, which makes no second span", async () => {
    const inner = wrapTool(function inner() {});
    const lookup = wrapTool(function lookup() {
      inner();
      return "found";
    });
    const { calls, result } = recording(() =>
      record(() => {
        const frameworks = startSpan({ kind: "tool_call", name: "lookup", adoptable: true })!;
        frameworks.end({ output: withContext(frameworks.context, lookup) });
      }),
    );
    expect(outline(await result)).toEqual(["lookup", "lookup > inner"]);
    expect(calls).toMatchObject([[{ name: "lookup" }, { output: "found" }]]);
  });
});

describe("a chain of interceptors", () => {
  const through = <T>([inner, outer]: Interceptor[], fn: () => T) =>
    withInterceptor(outer!, () => withInterceptor(inner!, fn));
  const waiting: Interceptor = { begin: async () => ({}) };

  it("asks the innermost first, and tells it what an outer one answered or refused", async () => {
    const [real, record] = [vi.fn(), vi.fn()];
    const tool = wrapTool(async () => real());
    const watching = { begin: async () => ({ record }) };
    expect(await through([watching, { begin: () => ({ replay: { output: 7 } }) }], tool)).toBe(7);
    const refusing = { begin: () => Promise.reject(new Error("No.")) };
    await expect(through([watching, refusing], tool)).rejects.toThrow("No.");
    await expect(through([refusing, watching], tool)).rejects.toThrow("No.");
    expect(record.mock.calls).toMatchObject([[{ output: 7 }], [{ error: { message: "No." } }]]);
    expect(real).not.toHaveBeenCalled();
  });

  it("shows a tool's own calls to those that ask for them", () => {
    const thorough: { begin: Mock<Interceptor["begin"]> } = {
      begin: vi.fn<Interceptor["begin"]>(() => ({ inside: thorough })),
    };
    const plain = { begin: vi.fn<Interceptor["begin"]>(() => ({})) };
    const inner = wrapTool(function inner() {});
    through(
      [thorough, plain],
      wrapTool(() => inner(), { name: "outer" }),
    );
    const names = [thorough, plain].map(({ begin }) => begin.mock.calls.map(([{ name }]) => name));
    expect(names).toEqual([["outer", "inner"], ["outer"]]);
  });

  it("lets an async generator wait for its decision, and refuses a generator that cannot", async () => {
    const pages = wrapTool(async function* pages() {
      yield* [1, 2];
    });
    expect(await Readable.from(withInterceptor(waiting, pages)).toArray()).toEqual([1, 2]);
    const lines = wrapTool(function* lines() {
      yield 1;
    });
    expect(() => [...withInterceptor(waiting, lines)]).toThrow("lines was not called");
  });
});
