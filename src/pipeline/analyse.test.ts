import { describe, expect, it } from "vitest";
import type { Trace } from "../../core/model/index.js";
import { fragmentOf } from "../formats/fragment.js";
import type { Store } from "../store/index.js";
import { DATABASES, openTables, openTestStore, testLocation } from "../store/test-support/databases.js";
import {
  brokenRun,
  chatSpans,
  clock,
  detectorsIn,
  eventTypes,
  failedTool,
  found,
  put,
  running,
  spanOf,
  T0,
  toolSpan,
  traceOf,
  trial,
} from "../store/test-support/traces.js";

const QUIET_MS = 60_000;
const listed = async (store: Store) => (await store.listTraces("default")).traces;

describe.each(DATABASES)("the analysis queue on $name", ({ location }) => {
  it("withdraws a finding, with its issue and its sums, when a late span puts it right", async () => {
    const store = await openTestStore(location);
    await put(store, [brokenRun("t")]);
    expect(await detectorsIn(store, "t")).toEqual(["unrecovered-error"]);
    expect(await store.listIssues("default")).toMatchObject([{ detector: "unrecovered-error", count: 1 }]);

    const retry = toolSpan("retry", "refund", { traceId: "t", startTime: T0 + 100, output: "latecomer" });
    await store.ingest("default", [{ traceId: "t", spans: [retry] }]);
    expect(await detectorsIn(store, "t")).toEqual([]);
    await store.analyseAll();
    expect([await found(store, "finding:unrecovered-error"), await found(store, "latecomer")]).toEqual([[], ["t"]]);
    expect((await store.listIssues("default")).map((issue) => issue.detector)).not.toContain("unrecovered-error");
    const { total, tools } = await store.overview("default");
    expect([total, ...tools]).toMatchObject([
      { runs: 1, flagged: 0 },
      { name: "refund", runs: 1, calls: 2, errors: 1 },
    ]);
    expect((await eventTypes(store)).filter((type) => type === "trace-settled")).toHaveLength(1);
  });

  it("keeps a run that waits for a person waiting, with no issue, and announces it once it has ended", async () => {
    const { now, advance } = clock();
    const store = await openTestStore(location, { now, quietMs: QUIET_MS });
    const wait = spanOf("approval", { ...running, attributes: { waiting_for: "a manager" } });
    await put(store, [traceOf("t", { ...running, output: null, spans: [wait] }), traceOf("other")]);
    advance(QUIET_MS * 10);
    await store.analyseAll();
    expect(await found(store, "is:waiting status:waiting -is:abandoned -is:flagged")).toEqual(["t"]);
    expect([await store.listIssues("default"), await store.pendingCount()]).toEqual([[], 0]);
    expect(await eventTypes(store)).toEqual(["trace-settled"]);

    await put(store, [traceOf("t", { spans: [{ ...wait, status: "ok", endTime: T0 + 500, output: true }] })]);
    expect(await found(store, "is:waiting")).toEqual([]);
    expect(await eventTypes(store)).toEqual(["trace-settled", "trace-settled"]);
  });

  it.each([
    ["one by one", (traces: Trace[]) => traces.map((trace) => [trace])],
    ["together", (traces: Trace[]) => [traces.toReversed()]],
  ])("finds a write that is repeated in a session whose runs arrive %s", async (_, batches) => {
    const store = await openTestStore(location);
    const run = (id: string, minute: number, name = "refund", fields = {}) => {
      const spans = [toolSpan("w", name, { input: { order_id: "A-1042" } })];
      return traceOf(id, { sessionId: id.split("-")[0]!, startTime: T0 + minute * 60_000, spans, ...fields });
    };
    const traces = [
      ...[run("twice-1", 0), run("twice-2", 1, "get_order"), run("twice-3", 2)],
      ...[run("asked-1", 0), run("asked-2", 1, "refund", { input: "Do that once more." })],
      ...[run("undone-1", 0), run("undone-2", 1, "revert_refund"), run("undone-3", 2)],
      ...[run("late-1", 0), run("late-2", 61)],
      ...[run("trial-1", 0, "refund", trial), run("trial-2", 1, "refund", trial)],
    ];
    for (const batch of batches(traces)) await put(store, batch);
    expect((await store.listTraces("default", { q: "finding:duplicate-write" })).traces).toMatchObject([
      { id: "twice-3", findings: [{ evidence: { firstTraceId: "twice-1" } }] },
    ]);
  });

  it("shows a rule the earlier runs of a session, however old", async () => {
    const store = await openTestStore(location);
    const rules = [{ tool: "cancel", require: 'latest("id").cabin == "business"' }];
    await store.updateSettings("default", { analysis: { rules } });
    const run = (id: string, hour: number, name: string, output = {}) => {
      const spans = [toolSpan("w", name, { input: { id: "B7" }, output })];
      return traceOf(id, { sessionId: id.split("-")[0]!, startTime: T0 - hour * 3_600_000, spans });
    };
    await put(
      store,
      ["business", "economy"].map((cabin) => run(`${cabin}-1`, 30, "get", { id: "B7", cabin })),
    );
    await put(store, [run("business-2", 0, "cancel"), run("economy-2", 0, "cancel")]);
    expect((await store.listTraces("default", { q: "finding:rule" })).traces).toMatchObject([
      {
        id: "economy-2",
        findings: [{ evidence: { read: [{ value: "economy", traceId: "economy-1", spanId: "w" }] } }],
      },
    ]);
  });

  it("lists a running trace at once, calls it abandoned when it has gone quiet, and takes that back", async () => {
    const { now, advance } = clock();
    const store = await openTestStore(location, { now, quietMs: QUIET_MS });
    await put(store, [traceOf("t", { ...running, output: null, spans: [failedTool("f")] })]);
    advance(QUIET_MS - 1);
    await store.ingest("default", [{ traceId: "t", spans: [spanOf("more", { traceId: "t" })] }]);
    await store.analyseAll();
    advance(QUIET_MS - 1);
    await store.analyseAll();
    expect(await found(store, "status:running")).toEqual(["t"]);
    expect([await store.listIssues("default"), await eventTypes(store), await store.pendingCount()]).toEqual([
      [],
      [],
      0,
    ]);
    expect((await store.overview("default")).total.runs).toBe(0);

    advance(1);
    expect(await store.analyseAll()).toBe(1);
    expect(await listed(store)).toMatchObject([{ abandoned: true }]);
    expect(await found(store, "status:abandoned finding:abandoned-run")).toEqual(["t"]);
    expect(await store.window("default", { from: now() - 1, to: now() })).toMatchObject({ runs: 1 });

    await put(store, [traceOf("t")]);
    expect(await found(store, "status:ok -is:abandoned -finding:abandoned-run")).toEqual(["t"]);
    expect((await store.overview("default")).total.runs).toBe(1);
    advance(10 * QUIET_MS);
    expect(await store.analyseAll()).toBe(0);
  });

  it("settles a trace whose root never comes when it goes quiet, or at once if it came from a file", async () => {
    const { now, advance } = clock();
    const store = await openTestStore(location, { now, quietMs: QUIET_MS });
    const orphan = (traceId: string) => [{ traceId, spans: [toolSpan("a", "find", { traceId, parentId: "missing" })] }];
    await store.ingest("default", orphan("live"));
    await store.ingest("default", orphan("file"), { complete: true });
    const settled = async () => {
      await store.analyseAll();
      return (await store.readEvents("default", { types: ["trace-settled"] })).map((event) => event.traceId);
    };
    expect(await settled()).toEqual(["file"]);
    advance(QUIET_MS);
    expect(await settled()).toEqual(["file", "live"]);
  });

  it("rests a large growing trace between analyses, but not once it ends", async () => {
    const { now, advance } = clock();
    const store = await openTestStore(location, { now });
    await put(store, [traceOf("t", { ...running, spans: chatSpans(2, 20_000) })]);
    const grow = (id: string) =>
      store.ingest("default", [{ traceId: "t", spans: [spanOf(id, { traceId: "t", parentId: "call-0" })] }]);
    await grow("a");
    expect([await store.analyseAll(), await store.pendingCount()]).toEqual([0, 1]);
    advance(1000);
    expect(await store.analyseAll()).toBe(1);
    await grow("b");
    await put(store, [traceOf("t")]);
    expect(await listed(store)).toMatchObject([{ status: "ok", spanCount: 4 }]);
  });

  it("gives each trace to one of several servers", async () => {
    const place = await testLocation(location);
    const { now } = clock();
    const stores = await Promise.all([1, 2, 3].map(() => openTestStore(place, { now })));
    const traces = Array.from({ length: 230 }, (_, at) => brokenRun(`t${at}`));
    await stores[0]!.ingest("default", traces.map(fragmentOf));
    const counts = await Promise.all(stores.map((store) => store.analyseAll()));
    expect(counts.reduce((sum, count) => sum + count)).toBe(230);
    expect(await stores[1]!.listIssues("default")).toMatchObject([{ count: 230 }]);
    const events = await stores[2]!.readEvents("default");
    expect(events.map((event) => event.seq - events[0]!.seq + 1)).toEqual(
      Array.from({ length: 231 }, (_, at) => at + 1),
    );
    expect(events.filter((event) => event.type === "issue-new")).toHaveLength(1);
  });

  it("takes over a dead server's claim when it lapses, and gives up on a trace that keeps failing", async () => {
    const place = await testLocation(location);
    const { now, advance } = clock();
    const store = await openTestStore(place, { now });
    await store.ingest("default", [traceOf("damaged"), traceOf("sound")].map(fragmentOf));
    const { sql } = await openTables(place);
    await sql
      .updateTable("chunks")
      .set({ body: Buffer.from("not Brotli") })
      .where("trace_id", "=", "damaged")
      .execute();

    await expect(store.analysePending()).rejects.toThrow();
    expect(await store.analyseAll()).toBe(0);
    const failed = [];
    for (let turn = 0; turn < 8; turn++) {
      advance(60_000);
      failed.push(...(await store.analysePending().catch(() => ({ failed: [] }))).failed);
    }
    expect(failed).toMatchObject([{ traceId: "damaged", error: "its analysis was begun 4 times and never finished" }]);
    expect((await listed(store)).map(({ id, analysisFailed }) => [id, analysisFailed])).toEqual([
      ["damaged", true],
      ["sound", undefined],
    ]);
    expect(await store.pendingCount()).toBe(0);
  });

  it("judges a run by its own agent's earlier runs", async () => {
    const store = await openTestStore(location);
    const usual = Array.from({ length: 25 }, (_, at) => traceOf(`usual${at}`, { startTime: T0 + at }));
    const slow = { startTime: T0 + 100, endTime: T0 + 60_000 };
    await put(store, [traceOf("slow", slow), traceOf("other", { ...slow, name: "another agent" }), ...usual]);
    expect(await found(store, "finding:outlier")).toEqual(["slow"]);
    await store.reanalyse("default");
    await store.analyseAll();
    expect(await found(store, "finding:outlier")).toEqual(["slow"]);
  });

  it("applies new settings to stored traces only when asked, and after live work", async () => {
    const store = await openTestStore(location);
    await put(store, [brokenRun("old")]);
    await store.updateSettings("default", {
      analysis: { detectors: { "unrecovered-error": "off" }, rules: [{ tool: "refund", forbidden: true }] },
    });
    expect(await detectorsIn(store, "old")).toEqual(["unrecovered-error"]);

    expect(await store.reanalyse("default")).toBe(1);
    await store.ingest("default", [fragmentOf(brokenRun("live"))]);
    await store.analysePending();
    expect([await found(store, "finding:rule"), await store.pendingCount()]).toEqual([["live"], 1]);
    await store.analyseAll();
    expect(await detectorsIn(store, "old")).toEqual(["rule"]);
    expect((await store.listIssues("default"))[0]).toMatchObject({ detector: "rule", count: 2 });
    expect((await store.overview("default")).total).toMatchObject({ runs: 2, flagged: 2 });
  });
});
