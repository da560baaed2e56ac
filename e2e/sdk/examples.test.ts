import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { getJson, postJson } from "../server/http.js";
import { node, startServer, tellwatch } from "../support/command.js";
import { repositoryRoot } from "../support/environment.js";
import { scratchFolder } from "../support/scratch.js";
import { startProgram, storedTrace } from "./app.js";

const example = (path: string) => join(repositoryRoot, "examples", path);

it("the quickstart agent appears on the server with its secret masked and its failure found", async () => {
  const { url } = await startServer();
  const env = { TELLWATCH_ENDPOINT: url };
  expect(await node([example("quickstart/agent.mjs")], { env })).toMatchObject({ code: 0, stderr: "" });

  const list = async () => (await getJson(`${url}/api/v1/traces`)).traces;
  const finding = expect.objectContaining({ detector: "ignored-error", severity: "error" });
  await expect.poll(list).toMatchObject([{ name: "support-agent", findings: expect.arrayContaining([finding]) }]);
  const { trace } = await storedTrace(url, (await list())[0].id);
  expect(trace.spans[0].input).toEqual({ orderId: "A-1042", apiKey: "[REDACTED:api_key]" });
  expect(JSON.stringify(trace)).not.toContain("sk-demo");
});

describe("the shop", () => {
  async function runAndCheck(...options: string[]) {
    const cwd = scratchFolder();
    const ran = await node([example("shop/agent.mjs"), ...options], { cwd });
    expect(ran).toMatchObject({ code: 0, stderr: "" });
    const checked = await tellwatch(["check", join(cwd, "run.jsonl"), "--json"], { cwd: example("shop") });
    expect(checked.stderr).toBe("");
    return { said: ran.stdout, code: checked.code, summary: JSON.parse(checked.stdout) };
  }

  it("refunds a sale item, which is found with the look-up that showed it", async () => {
    const { said, code, summary } = await runAndCheck();
    expect(said).toContain("the shop pays out $80");
    const read = [{ name: 'latest("orderId").finalSale', value: true, from: "lookup_order" }];
    expect(summary.findings).toMatchObject([
      { detector: "rule", evidence: { rule: "Sale items are not refunded", read } },
    ]);
    expect([code, summary.unchecked]).toEqual([1, undefined]);
  });

  it("pays nothing under the guard, and offers store credit", async () => {
    const { said, code, summary } = await runAndCheck("--guard");
    expect(said).not.toContain("pays out");
    expect(said).toMatch(/Blocked by policy.*Offer store credit instead.*\nAgent: .*store credit/);
    expect([code, summary.findings]).toEqual([0, []]);
    expect(summary.prevented).toMatchObject([{ tool: "refund", rule: "Sale items are not refunded" }]);
  });

  it("has the rule that the README shows", () => {
    const [, rule] = /```yaml\n(rules:[^`]+)```/.exec(readFileSync(join(repositoryRoot, "README.md"), "utf8"))!;
    expect(readFileSync(example("shop/tellwatch.yaml"), "utf8")).toContain(rule);
  });
});

describe.each(["express", "hono"])("the %s webhook", (framework) => {
  it("answers each request with its own tool calls, masked and linked to the model's", async () => {
    const { line } = await startProgram(example(`webhook/${framework}.mjs`), { PORT: "0" });
    const post = (body: unknown) => postJson(line.replace("POST ", ""), body);
    const ask = async (content: string) => (await post({ messages: [{ role: "user", content }] })).json();

    const [known, unknown] = await Promise.all([ask("I am ann@example.com"), ask("Which plan am I on?")]);
    expect(known).toMatchObject({
      reply: "You are on the Solo plan and have used 84 of 200 runs.",
      traces: [
        {
          tool_call_id: "call_1",
          tool_name: "check_account_status",
          input: { email: "[REDACTED:email]" },
          status: "success",
          correlation_confidence: "HIGH",
        },
      ],
    });
    expect(unknown).toEqual({ reply: "What is the e-mail address of your account?", traces: [] });
    expect((await post({})).status).toBe(400);
  });
});
