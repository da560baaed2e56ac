import { join } from "node:path";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { afterAll, describe, expect, test, vi } from "vitest";
import { scratchFolder } from "../../../e2e/support/scratch.js";
import { MockLLM, span, wrapLLM, wrapTool } from "../index.js";
import { instrumentAnthropic } from "../integrations/anthropic.js";
import { instrumentOpenAI } from "../integrations/openai.js";
import { startProvider } from "../integrations/test-support/provider.js";
import { record } from "../tracing/test-support/record.js";
import { type Cassette, type CassetteOptions, cassetteFromTrace, readCassette, withCassette } from "./index.js";

const provider = await startProvider();
afterAll(() => provider.close());
const openai = new OpenAI({ apiKey: "key", baseURL: provider.openaiUrl });
const anthropic = new Anthropic({ apiKey: "key", baseURL: provider.url });
instrumentOpenAI(openai);
instrumentAnthropic(anthropic);

const REPLY = { content: "One moment.", toolCalls: [{ id: "call_1", name: "refund", arguments: { id: "A-1" } }] };
const question = { model: "m", max_tokens: 99, messages: [{ role: "user" as const, content: "Refund A-1." }] };
const EMPTY: Cassette = { metadata: {}, calls: [] };

async function recorded(fn: () => unknown, options: CassetteOptions = {}): Promise<Cassette> {
  const file = join(scratchFolder(), "cassette.json");
  await withCassette(file, { ...options, mode: "record" }, fn);
  return readCassette(file);
}

async function readAll(stream: AsyncIterable<unknown>, see: (piece: unknown) => void) {
  for await (const piece of stream) see(piece);
}

describe.each(
  Object.entries<(see: (piece: unknown) => void) => Promise<unknown>>({
    chat: (see) => openai.chat.completions.create(question).then(see),
    "chat stream": async (see) => readAll(await openai.chat.completions.create({ ...question, stream: true }), see),
    "responses stream": async (see) =>
      readAll(await openai.responses.create({ model: "m", input: "Hi", stream: true }), see),
    messages: (see) => anthropic.messages.create(question).then(see),
    "messages stream": async (see) => readAll(await anthropic.messages.create({ ...question, stream: true }), see),
    wrapLLM: async (see) => see(wrapLLM(new MockLLM([REPLY])).complete(question)),
    "wrapLLM, async": (see) =>
      wrapLLM(new MockLLM(async () => REPLY))
        .acomplete(question)
        .then(see),
  }),
)("a reply that asks for a tool which is not wrapped (%s)", (_name, ask) => {
  async function play(options: CassetteOptions) {
    provider.script(REPLY, REPLY);
    const cassette = await recorded(() => ask(() => {}));
    const seen: unknown[] = [];
    // The agent swallows the error, as many do.
    const error = await withCassette(cassette, options, () =>
      ask((piece) => void seen.push(piece)).catch(() => {}),
    ).catch((thrown) => thrown);
    return { seen: JSON.stringify(seen), error };
  }

  test.each(["strict", "lenient", "live-model"] as const)(
    "is withheld in %s mode, unless the tool may run",
    async (mode) => {
      const { seen, error } = await play({ mode, realTools: ["lookup", "bank.refund"] });
      expect(seen).toBe("[]");
      expect(error.divergence).toMatchObject({ reason: "real_tool", step: 1, stopped: ["refund"] });
      expect(error.message).toMatch(/wrapTool[\s\S]*real_tools[\s\S]*--real-tools refund/);
      expect(await play({ mode, realTools: ["refund"] })).toEqual({
        seen: expect.stringContaining("refund"),
        error: undefined,
      });
    },
  );

  test("is handed over in fallthrough mode, unless the tool was given a stand-in", async () => {
    expect((await play({ mode: "fallthrough" })).seen).toContain("refund");
    expect((await play({ mode: "fallthrough", standIns: [{ tool: "refund", result: 1 }] })).seen).toBe("[]");
  });
});

test("a tool that is wrapped after the recording is answered from what the model was told", async () => {
  const real = vi.fn((_args: object) => ({ shipped: true }));
  const agent = (track: typeof real) => () => {
    const llm = wrapLLM(new MockLLM([{ toolCalls: [{ name: "track_parcel", arguments: { id: 7 } }] }, "Done."]));
    const { toolCalls } = llm.complete(question) as any;
    const result = track(toolCalls[0].arguments);
    const told = { role: "tool" as const, toolCallId: toolCalls[0].id, content: JSON.stringify(result) };
    llm.complete({ messages: [...question.messages, { role: "assistant", content: null, toolCalls }, told] });
    return result;
  };
  const cassette = await recorded(agent(real));
  await expect(withCassette(cassette, agent(real))).rejects.toThrow("before track_parcel could really run");
  expect(await withCassette(cassette, agent(wrapTool(real, { name: "trackParcel" })))).toEqual({ shipped: true });
  expect(real).toHaveBeenCalledOnce();
});

test("a tool that may run does so though it was recorded, and the tools that it calls do not", async () => {
  const [ranOuter, ranInner] = [vi.fn(), vi.fn()];
  const charge = wrapTool(ranInner, { name: "charge" });
  const checkout = wrapTool(() => [ranOuter(), charge()], { name: "checkout" });
  const cassette = await recorded(checkout);
  await expect(withCassette(cassette, { realTools: ["checkout"] }, checkout)).rejects.toThrow("charge did not run");
  expect([ranOuter.mock.calls.length, ranInner.mock.calls.length]).toEqual([2, 1]);
});

test("the first stand-in that fits answers a call that the cassette lacks, and is not saved", async () => {
  const price = wrapTool(({ item }: { item: { id: number; size?: string } }) => item.id, { name: "price" });
  const standIns = [
    { tool: "price", arguments: { item: { id: 2 } }, result: 20 },
    { tool: "price", result: null },
  ];
  const prices = () => [1, 2, 3].map((id) => price({ item: { id, size: "M" } }));
  const cassette = await recorded(() => price({ item: { id: 1, size: "M" } }));
  expect(await withCassette(cassette, { standIns }, prices)).toEqual([1, 20, null]);
  expect((await recorded(prices, { standIns })).calls).toEqual([]);
});

describe("a span of the kind tool", () => {
  test("is replayed in place of its callback", async () => {
    const real = vi.fn(() => ({ id: "R-1", cents: 4000 }));
    const agent = () =>
      span("pay_back", { kind: "tool", input: { id: "A-1" } }, async (step) => {
        const receipt = real();
        step.output = receipt.id;
        return receipt;
      });
    const cassette = await recorded(agent);
    const trace = await withCassette(cassette, () => record(agent));
    expect(trace).toMatchObject({ output: { cents: 4000 }, spans: [{ name: "pay_back", output: "R-1" }] });
    expect(await withCassette(cassetteFromTrace(trace), agent)).toBe("R-1");
    expect(real).toHaveBeenCalledOnce();
  });

  test("with no callback stops the run, unless it may run", async () => {
    const real = vi.fn();
    function agent() {
      using _step = span("pay_back", { kind: "tool" });
      real();
    }
    await expect(withCassette(EMPTY, agent)).rejects.toThrow("before pay_back could really run");
    expect(real).not.toHaveBeenCalled();
    await withCassette(cassetteFromTrace(await record(agent)), { realTools: ["pay_back"] }, agent);
    expect(real).toHaveBeenCalledTimes(2);
  });
});
