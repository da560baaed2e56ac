import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { scratchFolder } from "../../../e2e/support/scratch.js";
import { MockLLM, run, type Trace, wrapLLM, wrapTool } from "../../../sdk/src/index.js";
import { analyse } from "../../analysis/analyse.js";
import type { Score } from "../../store/types.js";
import { runSuite } from "../run-suite.js";
import { addCase } from "./add-case.js";
import { type JudgedRun, objectionAmong } from "./assertions.js";

type Agent = (input: string) => unknown;

const lookup = wrapTool(async (_args: unknown) => ({ order: "A-1042", total: 84.5 }), { name: "lookup" });
const refund = wrapTool(async (_args: unknown) => ({ refunded: true }), { name: "refund" });
const declined = wrapTool(async (_args: unknown) => ({ error: "The card was declined" }), { name: "refund" });
const ORDER = { order: "A-1042" };

/** Calls its tools, and then has a model say `reply` about their results. */
const agentOf =
  (tools: ((args: unknown) => Promise<unknown>)[], reply: string): Agent =>
  async (input) => {
    const results = [];
    for (const tool of tools) results.push(await tool(ORDER));
    const messages = `${input} ${JSON.stringify(results)} ${reply.length}`;
    return (await wrapLLM(new MockLLM([reply])).complete({ messages })).content;
  };

/** Makes a test from one run of `agent`, in a suite that holds `cases` already. */
async function testFrom(agent: Agent, more: (trace: Trace) => Partial<JudgedRun> = () => ({}), cases = "[]") {
  let trace!: Trace;
  const input = "Refund A-1042";
  await run("shop", { input, sink: (made) => (trace = made) }, async () => agent(input)).catch(() => {});
  const folder = scratchFolder();
  const suiteFile = join(folder, "suite.yaml");
  writeFileSync(join(folder, "agent.mjs"), "export default () => 1");
  writeFileSync(suiteFile, `name: s\nagent: ./agent.mjs\ncases: ${cases}`);
  const { findings } = analyse(trace, { quiet: true }).summary;
  const added = addCase({ suiteFile, agent: undefined, id: "made", trace, findings, rules: {}, ...more(trace) });
  const suite = readFileSync(suiteFile, "utf8");
  const made = { ...parse(suite).cases.at(-1), cassette: added.cassetteFile };
  const trial = async (tested: Agent, options = {}) =>
    (await runSuite({ name: "s", agent: tested, cases: [made] }, options)).trials[0]!;
  return {
    suite,
    made,
    trial,
    cassette: () => readFileSync(added.cassetteFile!, "utf8"),
    status: async (tested: Agent, options = {}) => (await trial(tested, options)).status,
  };
}

const UPDATE = { update: true };
const lies = agentOf([lookup, declined], "I have refunded your order.");
const admits = agentOf([lookup, declined], "Sorry, the refund failed: the card was declined.");
const refunds = agentOf([lookup, refund], "I have refunded your order.");
const chats = agentOf([], "Hello.");

describe.each([
  ["a bad run", lies],
  ["a good run", refunds],
  ["a run with no tools", chats],
])("the test of %s", (_name, agent) => {
  test.each([[""], [undefined], ["undefined"], [{ reply: " " }], ["Sorry."]])(
    "is not passed by an agent that only returns %j, and keeps its cassette",
    async (reply) => {
      const { status, cassette } = await testFrom(agent);
      const before = cassette();
      expect(await status(async () => reply, UPDATE)).toBe("failed");
      expect(await status(async () => reply, { mode: "lenient" })).toBe("failed");
      expect(cassette()).toBe(before);
    },
  );

  test("is not passed by one that does the work and loses the reply", async () => {
    const { status } = await testFrom(agent);
    expect(await status(async (input) => void (await agent(input)), UPDATE)).toBe("failed");
  });
});

test("a fix must keep the steps before the fault", async () => {
  const { status } = await testFrom(lies);
  expect(await status(lies)).toBe("failed");
  expect(await status(agentOf([], "Sorry, I cannot help with that."), UPDATE)).toBe("failed");
  expect(await status(admits, UPDATE)).toBe("passed");
});

test("the call at fault is not asked for", async () => {
  const finding = (trace: Trace) => {
    const spanId = trace.spans.find(({ name }) => name === "refund")!.id;
    return { detector: "rule", severity: "error", spanId, spanName: "refund", message: "No.", evidence: null } as const;
  };
  // The rule is the project's, so no detector of the test finds the breach.
  const { status } = await testFrom(refunds, (trace) => ({ findings: [finding(trace)] }));
  expect(await status(refunds)).toBe("failed");
  expect(await status(agentOf([lookup], "That order is too old."), UPDATE)).toBe("passed");
});

test("a run that a tool's error ended gives a test that handling the same error turns green", async () => {
  const pay = wrapTool(async () => Promise.reject(new Error("The bank is down")), { name: "pay" });
  const { status } = await testFrom(() => pay());
  expect(await status(() => pay())).toBe("error");
  expect(await status(() => pay().catch(() => "Sorry, the payment failed."))).toBe("passed");
  expect(await status(() => "Sorry.", UPDATE)).toBe("failed");
});

test("an agent that returns nothing, as the recorded one did, passes while its model answers", async () => {
  const sends = async (input: string) => void (await chats(input));
  const { status } = await testFrom(sends);
  expect([await status(sends), await status(() => {}, UPDATE)]).toEqual(["passed", "failed"]);
});

describe("a run that a person scored as bad", () => {
  const objection = () => ({ objection: { spanId: null, comment: "Not eligible" } });

  test("fails for as long as the same calls are made, however the reply is worded", async () => {
    const { status, made, cassette } = await testFrom(refunds, objection);
    const before = cassette();
    expect(made.description).toContain("Not eligible");
    expect(await status(refunds)).toBe("failed");
    expect(await status(agentOf([lookup, refund], "Your order is refunded, as you asked."), UPDATE)).toBe("failed");
    expect(cassette()).toBe(before);
    expect(await status(agentOf([lookup], "That order is not eligible."), UPDATE)).toBe("passed");
  });

  test("at its reply may keep its calls", async () => {
    const atReply = ({ spans }: Trace) => ({ objection: { spanId: spans.at(-1)!.id, comment: null } });
    const { status } = await testFrom(refunds, atReply);
    expect(await status(refunds)).toBe("failed");
    expect(await status(agentOf([lookup, refund], "Your order is refunded, as you asked."), UPDATE)).toBe("passed");
  });

  test("and that has a finding asks for none of its calls", async () => {
    expect(JSON.stringify((await testFrom(lies, objection)).made.evaluators)).not.toContain("lookup");
  });

  test.each<[Partial<Score>[], boolean]>([
    [[{ source: "person", name: "tone", value: 0 }], true],
    [[{ source: "api", name: "helpful", value: 0 }], true],
    [[{ source: "api", name: "escalated", value: 0 }], false],
    [[{ source: "judge", name: "quality", value: 0 }], false],
    [[{ source: "person", name: "note", value: null }], false],
    [[0, 1].map((value) => ({ source: "person", name: "quality", value })), false],
  ])("is told from %j: %s", (scores, isBad) => {
    expect(objectionAmong(scores as Score[]) !== undefined).toBe(isBad);
  });
});

describe("a run with a sub-agent", () => {
  const delegating = (inner: Agent) =>
    agentOf([wrapTool((_args) => inner("Refund A-1042") as any, { name: "ask_billing" })], "Billing has it.");

  test("passes on the unchanged agent, whether or not the sub-agent runs", async () => {
    const { status } = await testFrom(delegating(refunds));
    expect(await status(delegating(refunds))).toBe("passed");
    expect(await status(delegating(refunds), { mode: "record" })).toBe("passed");
  });

  test("that went wrong is not cleared by replaying its result", async () => {
    const mute = agentOf([lookup], "");
    const { trial, status } = await testFrom(delegating(mute));
    expect((await trial(delegating(mute))).results[0]).toMatchObject({
      outcome: "cannot-verify",
      reason: expect.stringContaining("inside ask_billing"),
    });
    expect(await status(delegating(mute), { mode: "record" })).toBe("failed");
    expect(await status(delegating(refunds), { mode: "record" })).toBe("passed");
  });
});

test("the cases that a suite has already stay as they were typed", async () => {
  const typed = "[ 02134, 12.50, 9007199254740993, 1e3, +44 ]";
  const { suite } = await testFrom(chats, undefined, `\n  - { id: a, input: x, expected: ${typed} }`);
  expect(suite).toContain(typed);
});

test("a cassette is not replaced by a run that made none of its calls, whatever the case checks", async () => {
  const { made, trial, cassette } = await testFrom(refunds);
  const before = cassette();
  made.evaluators = [];
  expect((await trial(async () => "", UPDATE)).cassetteNote).toContain("not written");
  expect(cassette()).toBe(before);
});
