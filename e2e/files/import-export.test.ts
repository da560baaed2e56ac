import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, test } from "vitest";
import { openTables } from "../../src/store/test-support/databases.js";
import { startServer, tellwatch } from "../support/command.js";
import { falseSuccess, folderWith, lines, parseLines, refund } from "./samples.js";

const formula = refund("formula", { question: "=SUM(A1) order A-1042, ticket TKT-90210, ada@example.com" });
const cwd = folderWith({
  "runs.jsonl": `${lines(refund("good"), falseSuccess("bad"))}not json\n${lines(formula)}`,
  "changed.jsonl": lines(refund("good"), refund("bad")),
  "tellwatch.yaml": "redaction:\n  patterns: ['TKT-\\d{5}']\n",
});
const run = (...args: string[]) => tellwatch(args, { cwd });
let imported: Awaited<ReturnType<typeof run>>;

beforeAll(async () => {
  imported = await run("import", "runs.jsonl", "--name", "support");
});

test("import keeps the good lines, masked as the folder's config file says", async () => {
  expect(imported.code).toBe(2);
  expect(imported.stderr).toMatch(/^runs.jsonl:3: not valid JSON/);
  expect(imported.stdout).toContain("Imported 3 traces; skipped 1 part of the input.");
  const { stdout } = await run("export");
  expect(parseLines(stdout).map(({ name }) => name)).toEqual(["support", "support", "support"]);
  expect(stdout).not.toMatch(/TKT-90210|ada@/);
});

test("the same transcript again is harmless, and a different one under a stored id is refused by name", async () => {
  const before = await run("export");
  const { code, stderr } = await run("import", "changed.jsonl");
  expect(code).toBe(2);
  expect(stderr).toMatch(/^changed.jsonl:2: trace "bad": a different run is already stored under this id.*\n$/);
  expect(await run("export")).toEqual(before);
});

test("a database and a server export a search alike, as traces, CSV and chat examples", async () => {
  const { url, stop } = await startServer([], { cwd });
  const exported = async (format: string, search: string) => {
    const args = ["export", "--format", format, "-q", search];
    const [local, remote] = await Promise.all([run(...args), tellwatch([...args, "--server", url])]);
    expect(remote).toEqual(local);
    return local.stdout;
  };
  expect(parseLines(await exported("jsonl", "expired"))).toMatchObject([{ id: "bad" }]);
  expect(parse(await exported("csv", "ticket"), { columns: true, bom: true })).toMatchObject([
    { id: "formula", toolCalls: "refund", input: expect.stringMatching(/^'=SUM\(A1\)/) },
  ]);
  expect(parseLines(await exported("chat", "id:good"))).toEqual([{ messages: refund("good").messages }]);
  await stop();
});

test("the output's name chooses CSV and gzip, and a mistake leaves no file behind", async () => {
  const [, wrongSearch, wrongDatabase] = await Promise.all([
    run("export", "-o", "all.csv.gz"),
    run("export", "-q", "cost>much", "-o", "never.jsonl"),
    run("export", "--db", "never.db"),
  ]);
  expect(parse(gunzipSync(readFileSync(join(cwd, "all.csv.gz"))), { columns: true, bom: true })).toHaveLength(3);
  expect([wrongSearch.code, wrongDatabase.code]).toEqual([2, 2]);
  expect(["never.jsonl", "never.db"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});

test("a run that the server cannot write is reported in every format, and the file is the database's", async () => {
  const folder = folderWith({ "runs.jsonl": lines(refund("whole"), refund("damaged")) });
  const inFolder = (...args: string[]) => tellwatch(args, { cwd: folder });
  await inFolder("import", "runs.jsonl");
  const { sql } = await openTables(join(folder, ".tellwatch/tellwatch.db"));
  await sql
    .updateTable("chunks")
    .set({ body: Buffer.from("x") })
    .where("trace_id", "=", "damaged")
    .execute();
  const { url, stop } = await startServer([], { cwd: folder });
  for (const format of ["jsonl", "archive", "csv", "chat"]) {
    const local = await inFolder("export", "--format", format, "-o", "local");
    const remote = await inFolder("export", "--format", format, "-o", "remote", "--server", url);
    const reported = { code: 2, stderr: expect.stringMatching(/^trace damaged: left out: .*\n$/) };
    expect([local, remote], format).toMatchObject([reported, reported]);
    const file = readFileSync(join(folder, "remote"));
    expect(file).toEqual(readFileSync(join(folder, "local")));
    expect(String(file)).toContain("It is refunded.");
    expect(String(file).startsWith("\uFEFF")).toBe(format === "csv");
  }
  await stop();
});
