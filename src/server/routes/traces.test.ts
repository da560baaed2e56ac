import { describe, expect, test } from "vitest";
import { DATABASES, openTestApp } from "../test-support/app.js";
import { agentRun, batchOf } from "../test-support/runs.js";

const idsOf = ({ body }: any) => body.traces.map(({ id }: any) => id);

describe.each(DATABASES)("on $name", ({ location }) => {
  async function appWithRuns() {
    const app = await openTestApp(location);
    const start = Date.now() - 60_000;
    const runs = [0, 1, 2, 3, 4].map((n) => ({
      ...agentRun(`t${n}`, {
        startTime: start + n * 1000,
        fails: n === 1,
        words: `Refund order A-1042 word${n} ${"x ".repeat(5000)}`,
      }),
      sessionId: `chat-${n % 2}`,
      userId: n < 2 ? "ada" : "grace",
    }));
    await app.send("POST", "/api/v1/batches", batchOf(...runs));
    await app.runJobs();
    return app;
  }

  test("lists newest first, by pages and by search", async () => {
    const app = await appWithRuns();
    expect(idsOf(await app.get("/api/v1/traces?limit=&cursor=&q="))).toEqual(["t4", "t3", "t2", "t1", "t0"]);
    expect(idsOf(await app.get("/api/v1/traces?limit=100000"))).toHaveLength(5);
    const first = await app.get("/api/v1/traces?limit=3");
    const second = await app.get(`/api/v1/traces?limit=3&cursor=${encodeURIComponent(first.body.nextCursor)}`);
    expect([idsOf(first), idsOf(second), second.body.nextCursor]).toEqual([["t4", "t3", "t2"], ["t1", "t0"], null]);
    expect(idsOf(await app.get("/api/v1/traces?q=word3"))).toEqual(["t3"]);
    expect(idsOf(await app.get("/api/v1/traces?q=finding:unrecovered-error+tool:refund"))).toEqual(["t1"]);
    const { body } = await app.get("/api/v1/search/completions?q=tool:re");
    expect(body.options.map(({ text }: any) => text).join()).toContain("refund");
  });

  test("a mistake in a query is a 400 that says where", async () => {
    const app = await openTestApp(location);
    for (const path of ["traces", "export"]) {
      const reply = await app.get(`/api/v1/${path}?q=${encodeURIComponent("refund cost>lots")}`);
      expect(reply).toMatchObject({ status: 400, body: { code: "bad-search", range: { end: 16 } } });
    }
    for (const path of [
      "traces?limit=0",
      "traces?limit=ten",
      "traces?cursor=junk",
      "users?cursor=e30",
      "overview?from=9&to=1",
      "issues?from=9&to=1",
      "issues/x?from=9&to=1",
      "export?format=pdf",
    ]) {
      expect((await app.get(`/api/v1/${path}`)).status, path).toBe(400);
    }
  });

  test("a trace id may hold any character", async () => {
    const app = await openTestApp(location);
    const ids = ["a/b", "50% off?#&", "%2F", "żółć 日本 🙂", "a\\b", '"quoted"', "__proto__", "-", "download"];
    await app.send("POST", "/api/v1/batches", batchOf(...[...ids, "..", "."].map((id) => agentRun(id))));
    for (const id of ids) {
      expect((await app.get(`/api/v1/traces/${encodeURIComponent(id)}`)).body.trace.id).toBe(id);
      const download = await app.get(`/api/v1/traces/${encodeURIComponent(id)}/download`);
      expect(download.headers.get("content-disposition")).toMatch(/^attachment; filename="trace-[\w.-]+\.jsonl"$/);
      expect(JSON.parse(download.body).trace.id).toBe(id);
    }
    for (const id of [".", ".."]) expect((await app.get(`/api/v1/traces/-?id=${id}`)).body.trace.id).toBe(id);
    for (const id of ["%00", "%0A", "%E0%A4%A"]) expect((await app.get(`/api/v1/traces/${id}`)).status).toBe(404);
  });

  test("exports a search in each format", async () => {
    const app = await appWithRuns();
    const lines = async (query: string): Promise<string[]> =>
      (await app.get(`/api/v1/export?${query}`)).body.split("\n").filter(Boolean);
    expect((await lines("")).map((line) => JSON.parse(line).id).sort()).toEqual(["t0", "t1", "t2", "t3", "t4"]);
    expect(await lines("format=csv&q=word2")).toEqual([
      expect.stringMatching(/^id,name/),
      expect.stringMatching(/^t2,support/),
    ]);
    expect(JSON.parse((await lines("format=chat&q=word2"))[0]!).messages.at(-1)).toMatchObject({ role: "assistant" });
    expect(await lines("q=nowhere")).toEqual([]);
  });

  test("gives the overview, conversations and users, and deletes a trace or a user's traces", async () => {
    const app = await appWithRuns();
    const groups = async (path: string) =>
      Object.fromEntries((await app.get(`/api/v1/${path}`)).body.groups.map(({ id, runs }: any) => [id, runs]));
    expect((await app.get("/api/v1/overview?by=tool")).body).toMatchObject({
      total: { runs: 5, inputTokens: 1000 },
      tools: [{ name: "refund", errors: 1 }],
    });
    expect([await groups("conversations"), await groups("users")]).toEqual([
      { "chat-0": 3, "chat-1": 2 },
      { ada: 2, grace: 3 },
    ]);

    const remove = (path: string) => app.send("DELETE", `/api/v1/${path}`);
    expect([(await remove("traces/t4")).status, (await remove("traces/t4")).status]).toEqual([200, 404]);
    expect((await remove("users/ada")).body).toEqual({ deleted: 2 });
    expect(idsOf(await app.get("/api/v1/traces"))).toEqual(["t3", "t2"]);
    expect(await groups("users")).toEqual({ grace: 2 });
  });

  test("an issue can be resolved, reopens when it returns, and loses a run that was a false alarm", async () => {
    const app = await appWithRuns();
    const { id } = (await app.get("/api/v1/issues")).body.issues.find(
      ({ detector }: any) => detector === "thrown-error",
    );
    const issue = async () => (await app.get(`/api/v1/issues/${id}`)).body;
    expect(await issue()).toMatchObject({
      issue: { status: "open", count: 1 },
      examples: [{ summary: { id: "t1" }, spanId: "s2" }],
    });
    expect((await app.send("PATCH", `/api/v1/issues/${id}`, { status: "closed" })).body.details).toMatchObject([
      { path: "status" },
    ]);
    await app.send("PATCH", `/api/v1/issues/${id}`, { status: "resolved" });
    expect((await app.get("/api/v1/issues?status=resolved")).body.issues).toMatchObject([{ id }]);

    await app.send("POST", "/api/v1/batches", batchOf(agentRun("again", { fails: true, startTime: Date.now() + 1 })));
    await app.runJobs();
    expect((await issue()).issue).toMatchObject({ status: "open", count: 2 });
    const mark = { detector: "unrecovered-error", spanId: "s2", falseAlarm: true };
    const { summary } = (await app.send("PUT", "/api/v1/traces/again/false-alarms", mark)).body;
    expect(summary.findings).toContainEqual(expect.objectContaining(mark));
    expect((await issue()).issue.count).toBe(1);
    expect((await app.send("PUT", "/api/v1/traces/t0/false-alarms", mark)).status).toBe(404);
  });
});
