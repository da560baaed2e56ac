import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import { Webhook } from "standardwebhooks";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { scratchFolder } from "../../../e2e/support/scratch.js";
import { backup, moveDatabase, restore } from "../../pipeline/backup.js";
import { MIGRATIONS, migrate } from "../../store/database/migrations.js";
import { Keyring } from "../../store/secrets/keyring.js";
import { openTables, rowsIn, sqliteLocation } from "../../store/test-support/databases.js";
import { prepare } from "../start-up.js";
import { DATABASES, openTestApp, type TestApp } from "../test-support/app.js";
import {
  crashed,
  KEY,
  liveRun,
  MINUTE,
  openServers,
  startJudge,
  startReceiver,
  verdict,
} from "./test-support/setting.js";

const SHARED_KEY = "a key that every one of the servers is given";

beforeEach(() => void vi.stubEnv("XDG_DATA_HOME", scratchFolder()));
afterEach(() => void vi.unstubAllEnvs());

const open = (place: string) => openTestApp(place, { allowPrivateUrls: true });
const start = async (app: TestApp) => (await prepare(app.pipeline, { demo: false, needsAccounts: false })).notices;

/** The bytes of a SQLite file and its log, or PostgreSQL's rows. */
async function contentOf(place: string): Promise<string> {
  if (!existsSync(place)) return JSON.stringify(await rowsIn(await openTables(place)));
  return [place, `${place}-wal`].map((file) => (existsSync(file) ? readFileSync(file, "latin1") : "")).join("");
}

describe.each(DATABASES)("secrets on $name", ({ location }) => {
  async function setUp() {
    const [judge, receiver] = [await startJudge(() => verdict()), await startReceiver()];
    const setting = await openServers(location);
    const { call } = setting;
    await call("PATCH", "scoring", { judge: judge.settings, sampleRate: 1, evaluators: [{ type: "task_completion" }] });
    const { channel, secret } = await call("POST", "alerts/channels", {
      name: "A",
      type: "webhook",
      url: receiver.url,
    });
    await call("POST", "alerts/rules", { name: "Watch", condition: { type: "issue" }, channels: [channel.id] });
    const expectWorking = async (app: TestApp, signedWith = secret, key = KEY) => {
      expect((await app.send("POST", "/api/v1/scoring/test")).status).toBe(200);
      expect(judge.requests.at(-1)!.headers.authorization).toBe(`Bearer ${key}`);
      expect((await app.send("POST", `/api/v1/alerts/channels/${channel.id}/test`)).status).toBe(200);
      const { text, headers } = receiver.requests.at(-1)!;
      expect(new Webhook(signedWith).verify(text, headers as Record<string, string>)).toMatchObject({ type: "test" });
    };
    return { ...setting, judge, receiver, channel, secret, expectWorking, keyFile: setting.app.store.keyring.file };
  }

  test("are in neither the database nor a backup, and work after a restore", async () => {
    const { app, secret, receiver, keyFile, expectWorking } = await setUp();
    const file = await sqliteLocation();
    await backup(app.database, file);
    expect([readdirSync(dirname(file)), statSync(keyFile).mode & 0o777]).toEqual([["tellwatch.db"], 0o600]);
    for (const content of [await contentOf(app.database), await contentOf(file)]) {
      expect(content).toContain("Watch");
      for (const text of [KEY, secret.slice(6), receiver.origin, "private-path", readFileSync(keyFile, "utf8").trim()])
        expect(content).not.toContain(text);
    }
    await restore(file, app.database, { replace: true });
    await expectWorking(await open(app.database));
  });

  test.each(DATABASES)("come along in a move to $name", async (target) => {
    const { app, expectWorking } = await setUp();
    const place = await target.location();
    await moveDatabase(app.database, place);
    await expectWorking(await open(place));
  });

  test("are asked for again without the key, while all else works", async () => {
    const { app, call, record, runJobs, judge, receiver, channel, keyFile, expectWorking } = await setUp();
    renameSync(keyFile, `${keyFile}.lost`);
    vi.stubEnv("OPENAI_API_KEY", "the-operators-key");
    expect(await start(app)).toEqual([expect.stringContaining(keyFile)]);
    expect((await call("PATCH", "scoring", { sampleRate: 1 })).judge).toMatchObject({
      hasApiKey: false,
      needsApiKey: true,
    });
    expect((await call("GET", "alerts")).channels).toMatchObject([{ name: "A", origin: null, needsUrl: true }]);
    expect((await app.send("POST", "/api/v1/scoring/test")).body).toMatchObject({ code: "key-needed" });

    await record([liveRun("a", crashed())]);
    await runJobs(MINUTE);
    const askedAgain = expect.stringContaining("Enter it again");
    expect((await call("GET", "traces")).traces).toHaveLength(1);
    expect((await call("GET", "scoring")).status).toMatchObject({ queued: 1, errors: [{ message: askedAgain }] });
    expect((await call("GET", "alerts/incidents")).incidents).toMatchObject([{ deliveries: [{ error: askedAgain }] }]);
    expect([judge.requests, receiver.requests, existsSync(keyFile)]).toEqual([[], [], false]);

    await call("PATCH", "scoring", { judge: { ...judge.settings, apiKey: "another-judge-key" } });
    const { secret } = await call("PATCH", `alerts/channels/${channel.id}`, { url: receiver.url });
    await runJobs(MINUTE);
    expect(receiver.summaries()).toEqual([expect.stringContaining("New issue")]);
    await expectWorking(app, secret, "another-judge-key");
    expect(await start(app)).toEqual([]);
  });

  test("open again when the key is put back, and move to a key that is given later", async () => {
    const { app, call, keyFile, expectWorking } = await setUp();
    renameSync(keyFile, `${keyFile}.lost`);
    await start(app);
    await call("PATCH", "scoring", { sampleRate: 0.5 });
    renameSync(`${keyFile}.lost`, keyFile);
    await expectWorking(app);

    vi.stubEnv("TELLWATCH_SECRET_KEY", SHARED_KEY);
    await open(app.database);
    vi.stubEnv("TELLWATCH_SECRET_KEY_FILE", join(scratchFolder(), "none"));
    await expectWorking(await open(app.database));
  });

  test("are left by a server that lacks the key to one that has it", async () => {
    const { app, advance, runJobs, receiver, judge } = await setUp();
    vi.stubEnv("TELLWATCH_SECRET_KEY_FILE", join(scratchFolder(), "none"));
    const other = await open(app.database);
    await other.store.saveTrace(liveRun("a", crashed()));
    advance(MINUTE);
    await other.runJobs();
    await other.runJobs();
    await runJobs();
    expect([receiver.requests.length, judge.requests.length]).toEqual([1, 1]);
    expect((await app.get("/api/v1/alerts/incidents")).body.incidents).toMatchObject([
      { deliveries: [{ attempts: 1 }] },
    ]);
  });

  test("of format 1 are encrypted by the upgrade, which leaves no copy of them", async () => {
    const [judge, receiver, place] = [await startJudge(() => "OK"), await startReceiver(), await location()];
    const old = await openTables(place);
    await migrate(old, MIGRATIONS.slice(0, 1));
    if (old.kind === "sqlite") await sql`pragma secure_delete = off`.execute(old.sql);
    const secret = `whsec_${Buffer.from("the signing secret").toString("base64")}`;
    // Earlier versions of a row, of other lengths, stay behind in the file.
    for (const criteria of ["x".repeat(9000), "y".repeat(500), "z"]) {
      const evaluators = [{ type: "llm_rubric", criteria }];
      const scoring = { evaluators, judge: judge.settings, sampleRate: 0, dailyBudget: { usd: 1, calls: 9 } };
      await sql`update projects set settings = ${JSON.stringify({ scoring })}`.execute(old.sql);
    }
    await sql`insert into alert_channels (project, id, name, type, url, secret, created_at)
      values ('default', 'c', 'A', 'webhook', ${receiver.url}, ${secret}, 1)`.execute(old.sql);
    const filesOf = async () =>
      old.kind === "postgres" && (await sql`select pg_relation_filenode('projects')`.execute(old.sql)).rows;
    const files = await filesOf();

    const app = await open(place);
    const content = await contentOf(place);
    for (const text of [KEY, secret, "private-path"]) expect(content).not.toContain(text);
    if (files) expect(await filesOf()).not.toEqual(files);
    await app.send("POST", "/api/v1/scoring/test");
    await app.send("POST", "/api/v1/alerts/channels/c/test");
    expect(judge.requests[0]!.headers.authorization).toBe(`Bearer ${KEY}`);
    const { text, headers } = receiver.requests[0]!;
    expect(new Webhook(secret).verify(text, headers as Record<string, string>)).toMatchObject({ type: "test" });
  });

  test("a deleted user's words leave an ignored issue and the alert history, and it stays ignored", async () => {
    const { app, call, record } = await setUp();
    const run = (id: string) => liveRun(id, { userId: "ann", ...crashed("No booking for Annabel Quill") });
    await record([run("a")]);
    const [issue] = (await call("GET", "issues")).issues;
    await call("PATCH", `issues/${issue.id}`, { status: "ignored" });
    expect((await call("GET", "alerts/incidents")).incidents[0].summary).toContain("Annabel");

    await call("DELETE", "users/ann");
    expect((await call("GET", "alerts/incidents")).incidents).toMatchObject([
      { summary: "New issue: its traces have been deleted", issueId: null },
    ]);
    expect(await contentOf(app.database)).not.toContain("Annabel");
    await record([run("b")]);
    expect((await call("GET", "issues")).issues).toMatchObject([
      { id: issue.id, title: issue.title, status: "ignored" },
    ]);
  });
});

test("a secret opens only unaltered and under its own key, and a bad key is named", () => {
  const folder = scratchFolder();
  const [ours, theirs] = [new Keyring(join(folder, "a")), new Keyring(join(folder, "b"))];
  const sealed = ours.seal("秘密");
  theirs.seal("other");
  expect([ours.open(sealed), theirs.open(sealed), ours.seal("秘密") === sealed]).toEqual(["秘密", undefined, false]);
  expect([ours.open(sealed.slice(0, -4)), ours.open(sealed.slice(0, 24))]).toEqual([undefined, undefined]);
  copyFileSync(ours.file, theirs.file);
  expect(theirs.open(sealed)).toBe("秘密");

  writeFileSync(ours.file, "short");
  expect(() => ours.seal("x")).toThrow("holds no key");
  expect(() => new Keyring(join(ours.file, "under a file")).seal("x")).toThrow("cannot be made");
  vi.stubEnv("TELLWATCH_SECRET_KEY", "short");
  expect(() => new Keyring(ours.file)).toThrow("at least 32 characters");
});
