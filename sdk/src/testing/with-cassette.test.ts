import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, test, vi } from "vitest";
import { type Message, MockLLM, type MockReply, PatternRedactor, run, wrapLLM, wrapTool } from "../index.js";
import { record, SECRET } from "../tracing/test-support/record.js";
import { cassetteFromTrace, DivergenceError, readCassette, withCassette } from "./index.js";

const folder = mkdtempSync(join(tmpdir(), "tellwatch-"));
afterAll(() => rmSync(folder, { recursive: true }));
let files = 0;
const newFile = () => join(folder, "nested", `${++files}.json`);

async function recorded(fn: () => unknown): Promise<string> {
  const file = newFile();
  await withCassette(file, { mode: "record" }, fn).catch(() => {});
  return file;
}

const divergenceOf = (replay: Promise<unknown>) =>
  replay.then(
    () => undefined,
    (error) => (error instanceof DivergenceError ? error.divergence : error),
  );

const SCRIPT: MockReply[] = [{ toolCalls: [{ name: "lookup", arguments: { id: "A-1" } }] }, "It has shipped."];

function shop({ prompt = "Be brief.", script = SCRIPT, alter = (args: any) => args } = {}) {
  const model = new MockLLM(script);
  const realTool = vi.fn(async ({ id }: { id: string }) => ({ id, status: "shipped" }));
  const [llm, lookup] = [wrapLLM(model), wrapTool((args: { id: string }) => realTool(args), { name: "lookup" })];
  async function agent() {
    const messages: Message[] = [
      { role: "system", content: prompt },
      { role: "user", content: "Where is A-1?" },
    ];
    for (;;) {
      const { content, toolCalls } = await llm.complete({ messages });
      if (toolCalls.length === 0) return content;
      messages.push({ role: "assistant", content, toolCalls });
      for (const { id, arguments: args } of toolCalls) {
        let result: unknown;
        try {
          result = await lookup(alter(args));
        } catch (error) {
          result = String(error);
        }
        messages.push({ role: "tool", toolCallId: id, content: JSON.stringify(result) });
      }
    }
  }
  return { agent, realCalls: () => ({ model: model.requests.length, tool: realTool.mock.calls.length }) };
}

test("the answer to a question about a password is not saved, and its run still replays", async () => {
  const ask = wrapTool(async (_: { question: string }) => "marlin", { name: "ask" });
  const logIn = wrapTool(async (_: { using: string }) => "ok", { name: "logIn" });
  async function agent() {
    const messages: Message[] = [
      { role: "assistant", content: "What is your password?" },
      { role: "user", content: "swordfish" },
    ];
    await wrapLLM(new MockLLM(["One moment."])).complete({ messages });
    await logIn({ using: "swordfish" });
    return logIn({ using: await ask({ question: "And your old password?" }) });
  }
  const file = await recorded(agent);
  expect(readFileSync(file, "utf8")).not.toMatch(/swordfish|marlin/);
  expect(await withCassette(file, agent)).toBe("ok");
});

describe("strict", () => {
  test("replays with neither the model nor a real tool, and is still traced", async () => {
    const file = await recorded(shop().agent);
    const { agent, realCalls } = shop({ script: [] });
    const trace = await withCassette(file, () => record(agent));
    expect(trace.output).toBe("It has shipped.");
    expect(trace.spans.map(({ kind }) => kind)).toEqual(["llm_call", "tool_call", "llm_call"]);
    expect(realCalls()).toEqual({ model: 0, tool: 0 });
  });

  test("a changed prompt diverges at the first step, with a diff", async () => {
    const { agent, realCalls } = shop({ prompt: "Be thorough." });
    const divergence = await divergenceOf(withCassette(await recorded(shop().agent), agent));
    expect(divergence).toMatchObject({ reason: "request_changed", step: 1 });
    expect(divergence.diff).toContain('- messages[0].content: "Be brief."\n+ messages[0].content: "Be thorough."');
    expect(realCalls()).toEqual({ model: 0, tool: 0 });
  });

  test("a changed argument is reported at its step, though the agent catches the error", async () => {
    const { agent, realCalls } = shop({ alter: () => ({ id: "A-2" }) });
    const divergence = await divergenceOf(withCassette(await recorded(shop().agent), agent));
    expect(divergence).toMatchObject({
      reason: "tool_changed",
      step: 2,
      diff: expect.stringContaining('+ arguments.id: "A-2"'),
    });
    expect(realCalls().tool).toBe(0);
  });

  test("calls added or left out diverge", async () => {
    const ping = wrapTool((n: number) => n, { name: "ping" });
    const file = await recorded(() => [ping(1), ping(2)]);
    expect(await divergenceOf(withCassette(file, () => ping(1)))).toMatchObject({ reason: "missing_call", step: 2 });
    const extra = withCassette(file, () => [ping(1), ping(2), ping(2)]);
    expect(await divergenceOf(extra)).toMatchObject({ reason: "extra_call", step: 3 });
  });

  test("parallel calls replay in any order", async () => {
    const double = wrapTool(async ({ n }: { n: number }) => n * 2, { name: "double" });
    const inOrder = (delays: number[]) => Promise.all(delays.map((ms, n) => sleep(ms).then(() => double({ n }))));
    expect(await withCassette(await recorded(() => inOrder([0, 10, 20])), () => inOrder([20, 10, 0]))).toEqual([
      0, 2, 4,
    ]);
  });

  test("errors replay as errors, and synchronous tools stay synchronous", async () => {
    const attempt = (body: () => never) => () => {
      try {
        return wrapTool(body, { name: "pay" })();
      } catch (error) {
        return error;
      }
    };
    const throwing = (error: Error) => () => {
      throw error;
    };
    const file = await recorded(attempt(throwing(new RangeError("Over the limit"))));
    const replayed = await withCassette(file, attempt(throwing(new Error("really run"))));
    expect(replayed).toMatchObject({ name: "RangeError", message: "Over the limit" });
  });

  test("a generator's items replay", async () => {
    const pages = (items: string[]) => async () => {
      const seen = [];
      const tool = wrapTool(async function* pages() {
        yield* items;
      });
      for await (const item of tool()) seen.push(item);
      return seen;
    };
    expect(await withCassette(await recorded(pages(["a", "b"])), pages([]))).toEqual(["a", "b"]);
  });

  test("calls inside a tool are not recorded", async () => {
    const inner = wrapTool(() => 1, { name: "inner" });
    const file = await recorded(wrapTool(() => inner(), { name: "outer" }));
    expect(readCassette(file).calls.map(({ name }) => name)).toEqual(["outer"]);
  });

  test("text that matches an ignore pattern may differ", async () => {
    const file = await recorded(shop({ prompt: "Today is 2026-01-01." }).agent);
    const { agent } = shop({ prompt: "Today is 2027-03-04." });
    expect(await withCassette(file, { ignore: [/\d{4}-\d\d-\d\d/] }, agent)).toBe("It has shipped.");
  });
});

describe("redaction", () => {
  test("the file holds no secret, and still matches on a machine with another", async () => {
    const file = await recorded(shop({ prompt: `Use ${SECRET} and write to ann@example.com.` }).agent);
    expect(readFileSync(file, "utf8")).not.toMatch(/a1B2c3D4|ann@/);
    const { agent } = shop({ prompt: `Use sk-${"Z9y8X7w6".repeat(4)} and write to ann@example.com.`, script: [] });
    expect(await withCassette(file, agent)).toBe("It has shipped.");
  });

  test("requests that masking has made alike replay in order", async () => {
    const ranks = (answer: (email: string) => number) => () =>
      ["ann@example.com", "bob@example.com"].map((email) => wrapTool(answer, { name: "rank" })(email));
    const file = await recorded(ranks((email) => (email.startsWith("ann") ? 1 : 2)));
    expect(
      await withCassette(
        file,
        ranks((email) => email.length),
      ),
    ).toEqual([1, 2]);
  });

  test("a run's own redactor masks the cassette too", async () => {
    const redactor = new PatternRedactor({ patterns: [/PATIENT-\d+/] });
    const agent = () => run("agent", { redactor, sink: null }, shop({ prompt: "About PATIENT-77." }).agent);
    const file = await recorded(agent);
    expect(readFileSync(file, "utf8")).not.toContain("PATIENT-77");
    expect(await withCassette(file, agent)).toBe("It has shipped.");
  });
});

describe("other modes", () => {
  const changed = { prompt: "Be thorough.", script: [SCRIPT[0]!, "A-1 shipped on Monday."] };

  test("lenient answers changed requests in order", async () => {
    const { agent, realCalls } = shop(changed);
    expect(await withCassette(await recorded(shop().agent), { mode: "lenient" }, agent)).toBe("It has shipped.");
    expect(realCalls()).toEqual({ model: 0, tool: 0 });
  });

  test("live-model asks the model and replays the tools, and stops at a tool call that it lacks", async () => {
    const file = await recorded(shop().agent);
    const { agent, realCalls } = shop(changed);
    expect(await withCassette(file, { mode: "live-model" }, agent)).toBe("A-1 shipped on Monday.");
    expect(realCalls()).toEqual({ model: 2, tool: 0 });

    const other = shop({ alter: () => ({ id: "A-2" }) });
    expect(await divergenceOf(withCassette(file, { mode: "live-model" }, other.agent))).toMatchObject({
      reason: "tool_changed",
    });
    expect(other.realCalls().tool).toBe(0);
  });

  test("fallthrough makes the calls that it lacks, and saves them only with recordNew", async () => {
    const file = await recorded(shop().agent);
    const before = readFileSync(file, "utf8");
    await withCassette(file, { mode: "fallthrough" }, shop(changed).agent);
    expect(readFileSync(file, "utf8")).toBe(before);
    await withCassette(file, { mode: "fallthrough", recordNew: true }, shop(changed).agent);
    expect(await withCassette(file, shop({ ...changed, script: [] }).agent)).toBe("A-1 shipped on Monday.");
  });

  test("a missing file and an unknown mode say what to do", async () => {
    await expect(withCassette(newFile(), () => {})).rejects.toThrow("TELLWATCH_CASSETTE_MODE=record");
    await expect(withCassette(newFile(), { mode: "stirct" as never }, () => {})).rejects.toThrow("Use one of strict");
  });
});

test("recording twice gives the same file, and a changed prompt changes one line", async () => {
  const linesOf = async (prompt: string) => readFileSync(await recorded(shop({ prompt }).agent), "utf8").split("\n");
  const first = await linesOf("Be brief.");
  expect(await linesOf("Be brief.")).toEqual(first);
  expect((await linesOf("Be kind.")).filter((line, index) => line !== first[index])).toHaveLength(1);
});

test("a cassette made from a trace replays that run", async () => {
  const cassette = cassetteFromTrace(await record(shop().agent));
  const { agent, realCalls } = shop({ script: [] });
  expect(await withCassette(cassette, agent)).toBe("It has shipped.");
  expect(realCalls()).toEqual({ model: 0, tool: 0 });
});

test("a client of another model diverges, and a stand-in that names none does not", async () => {
  const asking = (model?: string) => () => wrapLLM(new MockLLM(["Hi"], { model })).complete({ messages: "Hello" });
  for (const source of [await recorded(asking("large")), cassetteFromTrace(await record(asking("large")))]) {
    expect(await divergenceOf(withCassette(source, asking("large")))).toBeUndefined();
    expect(await divergenceOf(withCassette(source, asking()))).toBeUndefined();
    expect((await divergenceOf(withCassette(source, asking("small")))).diff).toContain('+ model: "small"');
  }
});

test("a replayed tool returns undefined, and throws an error with its class and plain members, as the real one did", async () => {
  const failure = Object.assign(new RangeError("Slow down"), { status: 429, token: SECRET, request: { big: true } });
  const [notify, pay] = [
    wrapTool(async function notify() {}),
    wrapTool(() => Promise.reject(failure), { name: "pay" }),
  ];
  const agent = async () => [await notify(), await pay().catch((error) => error)];
  const file = await recorded(agent);
  const [nothing, error] = await withCassette(file, agent);
  expect(nothing).toBeUndefined();
  expect(error).toBeInstanceOf(RangeError);
  expect({ ...error }).toEqual({ status: 429, token: expect.stringContaining("[REDACTED") });
  expect(readFileSync(file, "utf8")).not.toContain(SECRET);
});
