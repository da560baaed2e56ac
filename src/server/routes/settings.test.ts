import { describe, expect, test } from "vitest";
import type { FileSettings } from "../../pipeline/index.js";
import { DAY_MS } from "../../store/durations.js";
import { prepare } from "../start-up.js";
import { DATABASES, openTestApp } from "../test-support/app.js";
import { agentRun, batchOf, hexId, otlpRequest, otlpSpan } from "../test-support/runs.js";

describe.each(DATABASES)("on $name", ({ location }) => {
  test("the redaction policy applies at once, and its key is kept but never sent back", async () => {
    const app = await openTestApp(location);
    const change = (redaction: object) => app.send("PATCH", "/api/v1/settings", { redaction });
    const stored = async (trace: number) => {
      await app.send("POST", "/v1/traces", otlpRequest([otlpSpan(trace, 1, { to: "ada@example.com" })]));
      return (await app.get(`/api/v1/traces/${hexId(trace, 16)}`)).body.trace.spans[0].attributes.to;
    };
    expect(await stored(1)).toBe("[REDACTED:email]");
    const fingerprintKey = "a key that is long enough to use";
    const saved = await change({ mode: "fingerprint", fingerprintKey });
    expect(saved.body).toMatchObject({ redaction: { mode: "fingerprint" }, hasFingerprintKey: true });
    const fingerprinted = await stored(2);
    expect(fingerprinted).toMatch(/^\[REDACTED:email:fp=/);
    const tried = await app.send("POST", "/api/v1/redact", { text: "Write to ada@example.com" });
    expect(tried.body).toEqual({ text: `Write to ${fingerprinted}` });

    const shown = (await app.get("/api/v1/settings")).body;
    expect(JSON.stringify([saved.body, shown])).not.toContain(fingerprintKey);
    await change({ ...shown.redaction, ipAddresses: true });
    expect(await stored(3)).toBe(fingerprinted);
    await change({ mode: "secrets" });
    expect(await stored(4)).toBe("ada@example.com");
  });

  test("detectors and prices reach stored traces on reanalysis", async () => {
    const app = await openTestApp(location);
    const summary = async () => {
      await app.runJobs();
      const [{ costUsd, findings }] = (await app.get("/api/v1/traces")).body.traces;
      return { costUsd, flagged: findings.some(({ detector }: any) => detector === "unrecovered-error") };
    };
    await app.send("POST", "/api/v1/batches", batchOf(agentRun("t1", { fails: true })));
    expect(await summary()).toEqual({ costUsd: null, flagged: true });
    await app.send("PATCH", "/api/v1/settings", {
      analysis: { detectors: { "unrecovered-error": { enabled: false } } },
    });
    await app.send("PATCH", "/api/v1/settings", { prices: { "house-model": { input: 1000, output: 10_000 } } });
    expect((await app.send("POST", "/api/v1/reanalyze")).body).toEqual({ queued: 1 });
    expect(await summary()).toEqual({ costUsd: expect.closeTo(0.4), flagged: false });
  });

  test("replies name the sections that the config file set, until a start without them", async () => {
    const app = await openTestApp(location);
    const start = (settings?: FileSettings) => prepare(app.store, { demo: false, needsAccounts: false, settings });
    const tools = { read: ["peek"], write: [] };
    await app.store.createProject({ id: "other" });
    await app.send("PATCH", "/api/v1/settings", { analysis: { detectors: { loop: "off" } } });

    await start({ tools, prices: {} });
    const changed = await app.send("PATCH", "/api/v1/settings", { retentionDays: 7 });
    expect(changed.body).toMatchObject({
      fromFile: ["tools", "prices"],
      analysis: { tools, detectors: { loop: { enabled: false } } },
    });
    expect((await app.get("/api/v1/settings?project=other")).body.fromFile).toEqual([]);

    await start();
    expect((await app.get("/api/v1/settings")).body).toMatchObject({ fromFile: [], analysis: { tools } });
  });

  test("the retention job deletes what is too old, in that project only", async () => {
    const app = await openTestApp(location);
    await app.store.createProject({ id: "other" });
    const batch = batchOf(agentRun("old", { startTime: Date.now() - 8 * DAY_MS }), agentRun("new"));
    for (const project of ["default", "other"]) await app.send("POST", `/api/v1/batches?project=${project}`, batch);
    await app.send("PATCH", "/api/v1/settings", { retentionDays: 7 });
    await app.runJobs();
    expect((await app.get("/api/v1/traces")).body.traces).toMatchObject([{ id: "new" }]);
    expect((await app.get("/api/v1/traces?project=other")).body.traces).toHaveLength(2);
  });
});

test.each([
  [{ retentionDays: -1 }, "retentionDays"],
  [{ redaction: { patterns: ["("] } }, "redaction.patterns.0"],
  [{ prices: { mine: { input: "cheap" } } }, "prices.mine.input"],
  [{ retention: 7 }, '"retention"'],
])("the settings %j are refused by place", async (change, place) => {
  const reply = await (await openTestApp()).send("PATCH", "/api/v1/settings", change);
  expect(reply).toMatchObject({ status: 400, body: { error: expect.stringContaining(place) } });
});
