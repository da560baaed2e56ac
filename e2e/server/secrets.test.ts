import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync, gunzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { run, Tellwatch, wrapTool } from "../../sdk/src/index.js";
import { withCassette } from "../../sdk/src/testing/index.js";
import { agentdecodeSpan, agentRun, batchOf, otlpRequest, otlpSpan } from "../../src/server/test-support/runs.js";
import { startServer, tellwatch } from "../support/command.js";
import { postJson } from "./http.js";

// One lower-case word, so that it would also be seen in the word index.
const CORE = "q7w9zk3v8m2x5r1t6y4u0p9s8d7f6g5h4j3k";
const SECRET = `ghp_${CORE}`;
const MAILBOX = "adalovelace1815";
const ADDRESS = `${MAILBOX}@example.com`;

/** Each way in carries a harmless word beside the secret, which proves that the search for the secret looks there. */
const via = (way: string) => `via${way} ${SECRET} ${ADDRESS}`;
const WAYS = [
  "sdk",
  "thrown",
  "claimed",
  "attribute",
  "event",
  "name",
  "agentdecode",
  "score",
  "note",
  "import",
  "dataset",
  "expected",
];

function unpacked(cell: unknown): string {
  if (!Buffer.isBuffer(cell)) return String(cell);
  try {
    return (cell[0] === 0x1f && cell[1] === 0x8b ? gunzipSync(cell) : brotliDecompressSync(cell)).toString();
  } catch {
    return cell.toString();
  }
}

/** The database's files as they lie on disk, and every cell with its compression undone. */
function databaseText(folder: string): string {
  const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), "latin1"));
  const database = new Sqlite(join(folder, "tellwatch.db"), { readonly: true });
  const tables = database.prepare("select name from sqlite_schema where type = 'table'").pluck().all();
  const cells = tables.flatMap((table) => database.prepare(`select * from "${table}"`).raw().all().flat());
  database.close();
  return [...files, ...cells.map(unpacked)].join("\n");
}

test("a secret and an address sent by every way in are absent from the database, the replies, the log and the exports", async () => {
  const { url, cwd, output } = await startServer(["--log-level", "debug"]);
  const shown: string[] = [];
  const expectStatus = async (status: number, request: Promise<Response>) => {
    const response = await request;
    shown.push(await response.text());
    expect(response.status, shown.at(-1)).toBe(status);
  };
  const post = (status: number, path: string, body: unknown) => expectStatus(status, postJson(url + path, body));
  const command = async (...args: string[]) => {
    const { code, stdout, stderr } = await tellwatch(args, { cwd });
    shown.push(stdout, stderr);
    expect(code, stderr).toBe(0);
  };

  // An SDK as it comes, one whose redactor lets secrets through, one whose redactor throws, and a cassette.
  const client = new Tellwatch({ endpoint: url, timeoutMs: 60_000, flushTimeoutMs: 60_000 });
  const charge = wrapTool(async function charge(_card: object) {
    throw new Error(via("thrown"));
  });
  const agent = () => charge({ note: via("sdk"), [SECRET]: 1 }).catch(() => via("sdk"));
  await run(ADDRESS, { sink: client.sink, userId: ADDRESS, sessionId: ADDRESS }, agent);
  const careless = (value) => JSON.parse(JSON.stringify(value).replaceAll(ADDRESS, ""));
  await run("careless", { sink: client.sink, redactor: careless, userId: SECRET, metadata: { at: SECRET } }, agent);
  const redactor = () => {
    throw new Error("broken");
  };
  await run("broken", { sink: client.sink, redactor, input: "viabroken" }, agent);
  await client.flush();
  await withCassette(join(cwd, "cassette.json"), { mode: "record" }, agent);
  shown.push(readFileSync(join(cwd, "cassette.json"), "utf8"));
  expect(shown.at(-1)).toContain("viathrown");

  await post(
    200,
    "/api/v1/batches",
    batchOf({ ...agentRun("t1", { words: `viaclaimed ${SECRET}` }), redaction: "strict" }),
  );
  const event = {
    name: "exception",
    attributes: [{ key: "exception.stacktrace", value: { stringValue: via("event") } }],
  };
  const attributes = {
    encoded: JSON.stringify({ deep: JSON.stringify(via("attribute")) }),
    "session.id": SECRET,
    "gen_ai.request.model": SECRET,
  };
  await post(
    200,
    "/v1/traces",
    otlpRequest([
      otlpSpan(1, 1, attributes, { name: via("name"), events: [event], status: { code: 2, message: SECRET } }),
    ]),
  );
  const step = agentdecodeSpan(1, {
    input: { args: [via("agentdecode")] },
    error_message: SECRET,
    metadata: { at: SECRET },
  });
  await post(200, "/api/ingest", { session_name: SECRET, session_id: SECRET, spans: [step] });
  await post(200, "/api/v1/scores", {
    scores: [{ id: SECRET, traceId: "t1", name: SECRET, value: 1, comment: via("score") }],
  });
  await post(201, "/api/v1/traces/t1/scores", { comment: via("note") });

  writeFileSync(
    join(cwd, "chat.json"),
    JSON.stringify([
      { role: "user", content: via("import") },
      { role: "assistant", content: "Noted." },
    ]),
  );
  await command("import", "chat.json");
  writeFileSync(join(cwd, "agent.mjs"), "export default (input) => input;");
  const cases = [{ id: "one", input: via("dataset"), evaluators: [{ type: "contains", text: "viadataset" }] }];
  cases.push({ id: "two", input: via("dataset"), evaluators: [{ type: "contains", text: via("expected") }] });
  writeFileSync(join(cwd, "suite.yaml"), JSON.stringify({ name: "echo", agent: "./agent.mjs", cases }));
  const reports = ["save", "junit", "markdown", "html"];
  const failed = await tellwatch(["eval", "suite.yaml", ...reports.flatMap((name) => [`--${name}`, name])], { cwd });
  expect([failed.code, failed.stdout]).toEqual([1, expect.stringContaining("viaexpected")]);
  shown.push(failed.stdout, failed.stderr, ...reports.map((name) => readFileSync(join(cwd, name), "utf8")));

  // Mistakes, whose replies and log lines are where input tends to be quoted.
  const headers = { "content-type": "application/json", authorization: `Bearer ${SECRET}` };
  for (const path of ["/api/v1/batches", "/v1/traces", "/api/ingest", "/api/v1/scores"]) {
    await expectStatus(400, fetch(url + path, { method: "POST", headers, body: `{"a": ${SECRET}}` }));
  }
  await post(
    200,
    "/v1/traces",
    otlpRequest([otlpSpan(2, 1, {}, { traceId: SECRET }), otlpSpan(2, 2, {}, { startTimeUnixNano: SECRET })]),
  );
  await expectStatus(
    400,
    fetch(`${url}/api/v1/settings`, { method: "PATCH", headers, body: JSON.stringify({ [SECRET]: 1 }) }),
  );
  await expectStatus(400, fetch(`${url}/api/v1/traces?q=status:${SECRET}`));
  await expectStatus(404, fetch(`${url}/api/v1/traces/${SECRET}`));

  await expect.poll(async () => (await fetch(`${url}/metrics`)).text()).toContain("backlog_traces 0\n");
  for (const path of [
    "export",
    "export?format=csv",
    "export?format=chat",
    "traces",
    "issues",
    "overview",
    "users",
    "conversations",
  ]) {
    await expectStatus(200, fetch(`${url}/api/v1/${path}`));
  }
  await expectStatus(200, fetch(`${url}/metrics`));
  await command("export");

  const stored = databaseText(join(cwd, ".tellwatch"));
  expect(WAYS.filter((way) => !stored.includes(`via${way}`))).toEqual([]);
  expect(stored.includes("viabroken")).toBe(false);
  expect(output()).toContain("spans refused");
  for (const [place, text] of Object.entries({ stored, shown: shown.join("\n"), log: output() })) {
    for (const planted of [CORE, MAILBOX]) {
      const at = text.indexOf(planted);
      expect(at < 0 ? undefined : text.slice(Math.max(at - 120, 0), at + 40), place).toBeUndefined();
    }
  }
});
