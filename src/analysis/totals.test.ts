import { describe, expect, it } from "vitest";
import { modelCallsOf } from "../../core/conversation/index.js";
import type { Span, Usage } from "../../core/model/index.js";
import { span, traceOf } from "../formats/test-support/builders.js";
import { costOf, pricesSchema } from "./cost.js";
import { totalsOf } from "./totals.js";

const prices = { own: { input: 1e6, output: 2e6 } };
const llm = (id: string, parentId: string | null, usage: Usage | null, fields: Partial<Span> = {}) =>
  span(id, { parentId, usage, kind: "llm_call", model: "own", ...fields });
const totals = (...spans: Span[]) => totalsOf(traceOf(...spans), prices);

describe("each call counts once", () => {
  it.each(["agent_step", "llm_call"] as const)("under a parent %s that holds the total", (kind) => {
    const parent = llm("p", null, { inputTokens: 30, outputTokens: 0 }, { kind });
    const children = [llm("a", "p", { inputTokens: 10 }), llm("b", "p", { inputTokens: 20 })];
    expect(totals(parent, ...children)).toMatchObject({ inputTokens: 30, llmCalls: 2, costUsd: 30 });
    expect(totals(...children, parent).inputTokens).toBe(30);
    expect(totals(parent).inputTokens).toBe(30);
    expect(totals(parent, llm("a", "p", null), llm("b", "p", null))).toMatchObject({
      inputTokens: 30,
      costIsPartial: false,
    });
  });

  it("through nested spans, with the messages and the cache count from wherever they are", () => {
    const outer = llm(
      "outer",
      null,
      { inputTokens: 100, cacheReadTokens: 90 },
      { input: { messages: [{ role: "user", content: "Hi" }] } },
    );
    const inner = llm(
      "inner",
      "http",
      { inputTokens: 10, outputTokens: 1 },
      { attributes: { response_model: "own-2025-01-01" } },
    );
    expect(modelCallsOf(traceOf(outer, span("http", { parentId: "outer" }), inner))).toMatchObject([
      {
        span: { id: "outer" },
        model: "own-2025-01-01",
        usage: { inputTokens: 100, cacheReadTokens: 90, outputTokens: 1 },
      },
    ]);
  });

  it("but a call that a tool makes inside another call is its own", () => {
    const tool = span("tool", { parentId: "a", kind: "tool_call" });
    expect(totals(llm("a", null, { inputTokens: 1 }), tool, llm("b", "tool", { inputTokens: 2 }))).toMatchObject({
      llmCalls: 2,
      inputTokens: 3,
    });
  });

  it("when two tracers saw one response, and not when a test server repeats an id", () => {
    const seen = (id: string, name: string, startTime = 1) =>
      llm(id, null, { inputTokens: 5 }, { name, startTime, endTime: startTime + 1, attributes: { response_id: "r" } });
    expect(totals(seen("a", "framework"), seen("b", "client"))).toMatchObject({ llmCalls: 1, inputTokens: 5 });
    expect(totals(seen("a", "client"), seen("b", "client"), seen("c", "other", 7)).llmCalls).toBe(3);
  });

  it("and so does a traced tool inside a framework's span for it", () => {
    const tool = (id: string, parentId: string | null, input: number) =>
      span(id, { parentId, input, kind: "tool_call", name: "f" });
    expect(totals(tool("a", null, 1), tool("b", "a", 1)).toolCalls).toEqual(["f"]);
    expect(totals(tool("a", null, 1), tool("b", "a", 2)).toolCalls).toEqual(["f", "f"]);
  });
});

describe("a trace's cost", () => {
  it("is the sender's, wherever it was given", () => {
    expect(totals(llm("a", null, { inputTokens: 5, costUsd: 0 })).costUsd).toBe(0);
    const parent = span("p", { usage: { costUsd: 3 } });
    const { costUsd, charges } = totals(parent, llm("a", "p", { inputTokens: 10 }), llm("b", "p", { inputTokens: 20 }));
    expect([costUsd, charges.map((charge) => charge.costUsd)]).toEqual([3, [1, 2]]);
    expect(totals(parent, llm("a", "p", { costUsd: 0.1 }), llm("b", "p", { costUsd: 0.2 })).costUsd).toBe(0.3);
    expect(totals(llm("a", null, { costUsd: 4 }), llm("b", "a", { inputTokens: 1 })).costUsd).toBe(4);
  });

  it("is unknown or partial, never 0, for an unknown model", () => {
    const unknown = llm("u", null, { inputTokens: 5 }, { model: "acme-1" });
    const known = llm("k", null, { inputTokens: 0, outputTokens: 1 });
    expect(totals(unknown)).toMatchObject({ costUsd: null, costIsPartial: false, outputTokens: null });
    expect(totals(unknown, known)).toMatchObject({ costUsd: 2, costIsPartial: true, models: ["acme-1", "own"] });
    expect(totals(llm("silent", null, null), known).costIsPartial).toBe(true);
    expect(totals(llm("refused", null, null, { status: "error" }), known).costIsPartial).toBe(false);
  });

  it("is partial when a call has only one of its two counts", () => {
    expect(totals(llm("a", null, { outputTokens: 1 }))).toMatchObject({ costUsd: 2, costIsPartial: true });
  });

  it("includes embeddings, which are not LLM calls", () => {
    const embedding = llm("e", null, { inputTokens: 7 }, { attributes: { operation: "embeddings" } });
    expect(totals(embedding)).toMatchObject({ llmCalls: 0, inputTokens: 7, costUsd: 7 });
  });
});

describe("prices", () => {
  const time = Date.UTC(2025, 9);
  const cost = (model: string, usage: Usage, provider?: string, own = {}) =>
    costOf({ model, usage, provider, time }, own);

  it("charge cache reads and writes at their own rates", () => {
    expect(cost("gpt-4o", { inputTokens: 1000, cacheReadTokens: 900 })).toBeCloseTo((100 * 2.5 + 900 * 1.25) / 1e6, 12);
    const usage = { inputTokens: 1000, cacheReadTokens: 800, cacheWriteTokens: 100, outputTokens: 10 };
    expect(cost("claude-sonnet-4-5", usage)).toBeCloseTo((100 * 3 + 800 * 0.3 + 100 * 3.75 + 10 * 15) / 1e6, 12);
    expect(cost("claude-sonnet-4-5", { ...usage, inputTokens: 100 })).toBe(cost("claude-sonnet-4-5", usage));
  });

  it.each([
    ["gpt-4o-2024-08-06", undefined, 2.5],
    ["openai/gpt-4o", undefined, 2.5],
    ["openai:gpt-4o", undefined, 2.5],
    ["gateway/openai/GPT-4o-2031-01-01", "acme", 2.5],
    ["gpt-4o-mini", "gemini", 0.15],
    ["models/gemini-2.5-flash", undefined, 0.3],
    ["us.anthropic.claude-3-5-haiku-20241022-v1:0", undefined, 0.8],
    ["bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0", "strands-agents", 1],
    ["text-embedding-3-small", undefined, 0.02],
    ["ollama/llama3", undefined, 0],
    ["qwen3", "vllm", 0],
  ])("are found for %s from %s", (model, provider, perMillion) => {
    expect(cost(model, { inputTokens: 1000 }, provider)).toBeCloseTo(perMillion / 1000, 12);
  });

  it.each(["gpt-4o-banana", "constructor", "__proto__", ""])("are unknown for %j", (model) => {
    expect(cost(model, { inputTokens: 1 })).toBeNull();
  });

  it("of one's own win, for dated and routed names but not for other models", () => {
    const own = pricesSchema.parse({ "GPT-4o": { input: 1e6, output: 0, cacheRead: 1e5 } });
    expect(cost("azure/gpt-4o-2024-08-06", { inputTokens: 20, cacheReadTokens: 10 }, undefined, own)).toBe(11);
    expect(cost("gpt-4o-mini", { inputTokens: 20 }, undefined, own)).toBeLessThan(0.01);
  });
});
