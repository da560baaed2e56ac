import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startProvider } from "../../sdk/src/integrations/test-support/provider.js";
import { project } from "./project.js";

let order = "A-1";
const provider = await startProvider(({ body: { messages } }) =>
  messages.at(-1).role === "user"
    ? { toolCalls: [{ id: "call_1", name: "refund", arguments: { id: order } }] }
    : `The shop says ${messages.at(-1).content}`,
);
afterAll(() => provider.close());
const env = { OPENAI_BASE_URL: provider.openaiUrl, OPENAI_API_KEY: "test" };

const REFUND = `
import { appendFileSync } from "node:fs";
const refund = async ({ id }) => (appendFileSync("refunds", id), { refunded: id });`;

const aiAgent = (instructions: string) => `${REFUND}
import { openai } from "@ai-sdk/openai";
import { generateText, registerTelemetry, stepCountIs, tool } from "ai";
import { tellwatchTelemetry } from "tellwatch/ai";
import { z } from "zod";
registerTelemetry(tellwatchTelemetry());
const tools = { refund: tool({ inputSchema: z.object({ id: z.string() }), execute: refund }) };
const settings = { model: openai.chat("gpt-4o"), instructions: "${instructions}", tools, stopWhen: stepCountIs(3) };
export default async (prompt) => (await generateText({ ...settings, prompt })).text;`;

const plainAgent = (call: string, setUp = "") => `${REFUND}
import OpenAI from "openai";
import { wrapTool } from "tellwatch";
const openai = new OpenAI();
${setUp}
export default async (content) => {
  const messages = [{ role: "user", content }];
  for (;;) {
    const { message } = (await openai.chat.completions.create({ model: "gpt-4o", messages })).choices[0];
    if (!message.tool_calls) return message.content;
    const [{ id, function: asked }] = message.tool_calls;
    messages.push(message, { role: "tool", tool_call_id: id, content: JSON.stringify(await ${call}(JSON.parse(asked.arguments))) });
  }
};`;

const suite = (settings = "", fields = "") =>
  `name: s\nagent: ./agent.mjs\ncassettes: .\n${settings}\ncases:\n  - { id: a, input: Refund it, evaluators: [{ type: contains, text: shop }]${fields} }\n`;

async function recordedShop(agent: string) {
  order = "A-1";
  const app = project({ "agent.mjs": agent, "suite.yaml": suite() }, [
    "tellwatch",
    "openai",
    "ai",
    "@ai-sdk/openai",
    "zod",
  ]);
  expect(await app.run("eval suite.yaml --mode record", env)).toMatchObject({ code: 0 });
  return { ...app, run: (line: string) => app.run(line, env), refunds: () => app.read("refunds") };
}

test("an AI SDK agent's tool runs in no replay or update, until it is named", async () => {
  const app = await recordedShop(aiAgent("Help."));
  for (const line of ["eval suite.yaml", "eval suite.yaml --mode live-model", "replay a.json --agent agent.mjs"]) {
    expect(await app.run(line)).toMatchObject({ code: 0 });
  }

  order = "B-2";
  app.write("agent.mjs", aiAgent("Help more."));
  const before = app.read("a.json");
  const stopped = await app.run("eval suite.yaml --update --repetitions 2 --concurrency 1");
  expect(stopped).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/refund did not run.*stand_ins.*--real-tools refund/),
  });
  expect(app.read("a.json")).toBe(before);

  app.write(
    "suite.yaml",
    suite("", ", stand_ins: [{ tool: refund, arguments: { id: B-2 }, result: { code: 02134 } }]"),
  );
  expect(await app.run("eval suite.yaml --update")).toMatchObject({ code: 0 });
  expect(app.read("a.json")).toContain("02134");
  expect(await app.run("eval suite.yaml")).toMatchObject({ code: 0 });
  expect(app.refunds()).toBe("A-1");

  app.write("suite.yaml", suite());
  order = "C-3";
  app.write("agent.mjs", aiAgent("Help most."));
  expect((await app.run("eval suite.yaml --update --real-tools lookup refund")).stdout).toContain(
    "Really run: refund.",
  );
  expect(app.refunds()).toBe("A-1C-3");
}, 120_000);

test("a tool that cannot be intercepted stops the case, until it is named or wrapped", async () => {
  const app = await recordedShop(plainAgent("refund"));
  const stop = { code: 1, stdout: expect.stringMatching(/before refund could really run[\s\S]*--real-tools refund/) };
  for (const line of ["eval suite.yaml", "eval suite.yaml --update", "replay a.json --agent agent.mjs"]) {
    expect(await app.run(line)).toMatchObject(stop);
  }

  // The worker starts on import, so its calls are outside the case's async context.
  const queue = `const wrapped = wrapTool(refund), jobs = [];
    setInterval(() => jobs.shift()?.(), 1);
    const queued = (args) => new Promise((resolve) => jobs.push(() => resolve(wrapped(args))));`;
  app.write("agent.mjs", plainAgent("queued", queue));
  expect(await app.run("eval suite.yaml")).toMatchObject({ code: 0 });
  expect(app.refunds()).toBe("A-1");

  app.write("agent.mjs", plainAgent("refund"));
  app.write("suite.yaml", suite("real_tools: [refund]"));
  expect(await app.run("eval suite.yaml")).toMatchObject({ code: 0 });
  expect(await app.run("replay a.json --agent agent.mjs --real-tools lookup,refund")).toMatchObject({ code: 0 });
  expect(app.refunds()).toBe("A-1A-1A-1");
}, 120_000);

test("a test made for a webhook is not sent to it until its tools are named", async () => {
  let requests = 0;
  const webhook = createServer((_request, response) => {
    requests++;
    const call = { tool_call_id: "1", tool_name: "refund", input: { id: "A-1" }, output: "ok", status: "success" };
    response.end(JSON.stringify({ reply: "Refunded.", traces: [call] }));
  });
  await once(webhook.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void webhook.close());
  const messages = [
    { role: "user", content: "Refund A-1" },
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "refund", arguments: '{"id":"A-1"}' } }] },
    { role: "tool", tool_call_id: "1", content: "ok" },
    { role: "assistant", content: "Refunded." },
  ];
  const app = project({ "run.json": JSON.stringify(messages) });
  const url = `http://127.0.0.1:${(webhook.address() as AddressInfo).port}`;
  expect((await app.run(`test-from run.json --agent ${url}`)).stdout).toContain("--real-tools refund");
  expect(existsSync(join(app.cwd, "evals/cassettes"))).toBe(false);

  expect(await app.run("eval evals/suite.yaml")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("--real-tools refund"),
  });
  expect(requests).toBe(0);
  expect(await app.run("eval evals/suite.yaml --real-tools refund")).toMatchObject({ code: 0 });
  expect(requests).toBe(1);
});
