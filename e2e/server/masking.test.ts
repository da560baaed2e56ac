import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, span, Tellwatch } from "../../sdk/src/index.js";
import { agentdecodeSpan, agentRun, batchOf, otlpRequest, otlpSpan } from "../../src/server/test-support/runs.js";
import { startServer, tellwatch } from "../support/command.js";
import { getJson, postJson } from "./http.js";

const STREETS = "([A-Za-z]+ ?)+ (Street|Road)";
const PROSE = "Please send the parcel to my new address as soon as you possibly can";
const WITH_STREET = `${PROSE}: 12 Baker Street.`;

test.each([
  [STREETS, `${PROSE}: 12 [REDACTED:secret].`],
  [`${STREETS}(?! map)`, "[REDACTED:secret]"],
])("the pattern %s masks, and hangs neither ingest, the preview, import nor check", async (pattern, masked) => {
  const { url, cwd } = await startServer();
  const body = JSON.stringify({ redaction: { patterns: [pattern] } });
  const headers = { "content-type": "application/json" };
  expect((await fetch(`${url}/api/v1/settings`, { method: "PATCH", headers, body })).status).toBe(200);
  const storedInput = async (id: string) => (await getJson(`${url}/api/v1/traces/${id}`)).trace.input;

  const batch = batchOf(agentRun("plain", { words: PROSE }), agentRun("street", { words: WITH_STREET }));
  expect((await postJson(`${url}/api/v1/batches`, batch)).status).toBe(200);
  expect([await storedInput("plain"), await storedInput("street")]).toEqual([PROSE, masked]);
  expect(await (await postJson(`${url}/api/v1/redact`, { text: WITH_STREET })).json()).toEqual({ text: masked });

  writeFileSync(join(cwd, "tellwatch.yaml"), body);
  writeFileSync(
    join(cwd, "run.json"),
    JSON.stringify({ ...agentRun("file", { words: WITH_STREET }), name: WITH_STREET }),
  );
  expect((await tellwatch(["import", "run.json"], { cwd })).code).toBe(0);
  expect(await storedInput("file")).toBe(masked);
  expect(JSON.parse((await tellwatch(["check", "run.json", "--json"], { cwd })).stdout).name).toBe(masked);
});

const asked = (way: string) => [
  { role: "user", content: `Log me in via${way}` },
  { role: "assistant", content: "Gladly. What is your password?" },
];
const answered = (way: string) => [...asked(way), { role: "user", content: "swordfish" }];

test("the bare answer to a question is masked by every way in, wherever it comes again in its trace", async () => {
  const { url, cwd } = await startServer();
  const client = new Tellwatch({ endpoint: url, timeoutMs: 60_000, flushTimeoutMs: 60_000 });
  for (const [way, options] of Object.entries({ sdk: {}, unmasked: { redactor: null } })) {
    await run("agent", { sink: client.sink, ...options }, async () => {
      await span("chat", { kind: "llm", input: { messages: asked(way) } }, async () => "Waiting");
      await client.flush();
      await span("chat", { kind: "llm", input: { messages: answered(way) } }, async () => "One moment");
      await span("login", { kind: "tool", input: { with: "swordfish" } }, async () => "ok");
    });
  }
  await client.flush();

  const call = (id: number, messages: object[]) =>
    otlpSpan(1, id, { "gen_ai.operation.name": "chat", "gen_ai.input.messages": JSON.stringify(messages) });
  const flat = answered("flat").flatMap(({ role, content }, index) => [
    [`llm.input_messages.${index}.message.role`, role],
    [`llm.input_messages.${index}.message.content`, content],
  ]);
  const requests = [
    otlpRequest([call(1, asked("otlp"))]),
    otlpRequest([call(2, answered("otlp")), otlpSpan(1, 3, { typed: "swordfish" })]),
    otlpRequest([otlpSpan(2, 1, { "openinference.span.kind": "LLM", ...Object.fromEntries(flat) })]),
  ];
  for (const request of requests) await postJson(`${url}/v1/traces`, request);
  const step = agentdecodeSpan(1, { input: { messages: answered("agentdecode") } });
  await postJson(`${url}/api/ingest`, { session_name: "agent", spans: [step] });
  writeFileSync(join(cwd, "chat.json"), JSON.stringify([...answered("file"), { role: "assistant", content: "Done." }]));
  await tellwatch(["import", "chat.json"], { cwd });

  const stored = (await tellwatch(["export"], { cwd })).stdout;
  for (const way of ["sdk", "unmasked", "otlp", "flat", "agentdecode", "file"]) expect(stored).toContain(`via${way}`);
  expect(stored.match(/.{0,200}swordfish/g)).toBeNull();

  writeFileSync(join(cwd, "otlp.jsonl"), requests.map((request) => JSON.stringify(request)).join("\n"));
  for (const file of ["chat.json", "otlp.jsonl"]) {
    const { stdout } = await tellwatch(["redact", file], { cwd });
    expect(stdout).toContain("What is your password?");
    expect(stdout.match(/.{0,200}swordfish/g)).toBeNull();
  }
});
