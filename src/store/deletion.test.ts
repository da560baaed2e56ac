import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { fragmentOf } from "../formats/fragment.js";
import type { Context } from "./context.js";
import { finishDeleting } from "./deletion.js";
import type { Store } from "./test-support/databases.js";
import {
  DATABASES,
  openTables,
  openTestStore,
  openTwoStores,
  rowsIn,
  sqliteLocation,
  testLocation,
} from "./test-support/databases.js";
import {
  brokenRun,
  clock,
  DAY,
  eventTypes,
  found,
  HOUR,
  modelSpan,
  noise,
  put,
  T0,
  toolSpan,
  traceOf,
} from "./test-support/traces.js";

/** A run that leaves something in every table, with `id` in each of its names. */
async function putTelling(store: Store, id: string, project = "default") {
  const names = {
    name: `${id} agent`,
    sessionId: `${id} chat`,
    userId: `${id} user`,
    metadata: { [id]: 1, version: id },
  };
  const spans = [modelSpan("m", `${id} model`, 0.5, { startTime: T0 - 50 })];
  await put(
    store,
    [brokenRun(id, { ...names, input: `${id} ${noise(id.length, 300)}`, spans }, `${id}_tool`)],
    project,
  );
  await store.addScores(project, [{ traceId: id, name: `${id} score`, value: 1, comment: `${id} comment` }]);
  for (const issue of await store.listIssues(project)) {
    if (issue.title.includes(id)) await store.setIssueStatus(project, issue.id, "ignored");
  }
  await put(store, [brokenRun(`${id} too`, names, `${id}_other`)], project);
  await store.markFalseAlarm(project, `${id} too`, { detector: "unrecovered-error", spanId: "f", falseAlarm: true });
}

async function expire(store: Store) {
  let deleted = 0;
  for (let more = true; more; ) {
    const step = await store.applyRetention();
    deleted += step.deleted;
    more = step.more;
  }
  return deleted;
}

type Way = {
  name: string;
  project: string;
  remove(store: Store, advance: (ms: number) => void, place: string): Promise<number>;
};
const WAYS: Way[] = [
  {
    name: "traces",
    project: "default",
    remove: (store) => store.deleteTraces("default", ["doomed", "doomed too", "none"]),
  },
  { name: "a user", project: "default", remove: (store) => store.deleteUser("default", "doomed user") },
  { name: "a project", project: "doomed", remove: (store) => store.deleteProject("doomed") },
  {
    name: "traces, finished in the background",
    project: "default",
    async remove(store, _, place) {
      const hurried = await openTestStore(place, { now: clock().now, purgeWaitMs: 0 });
      return (await hurried.deleteUser("default", "doomed user")) + (await expire(store));
    },
  },
  {
    name: "what has expired",
    project: "short",
    async remove(store, advance) {
      await store.updateSettings("short", { retentionDays: 1 });
      advance(8 * DAY);
      const deleted = await expire(store);
      advance(DAY);
      return deleted + (await expire(store));
    },
  },
];

async function keptAndDoomed(place: string, project: string) {
  const { now, advance } = clock();
  const store = await openTestStore(place, { now });
  if (project !== "default") await store.createProject({ id: project });
  await putTelling(store, "kept");
  const state = async () => [
    await store.overview("default", { from: T0, to: T0 + HOUR }),
    await store.listIssues("default", { from: T0, to: T0 + HOUR }),
    await store.listGroups("default", "user"),
    await store.listTraces("default", { q: "hello" }),
  ];
  const before = await state();
  await putTelling(store, "doomed", project);
  return { store, advance, state, before };
}

describe.each(DATABASES)("deletion on $name", ({ location }) => {
  it.each(WAYS)(
    "of $name leaves no row of them, and all else as if they had never come",
    async ({ project, remove }) => {
      const place = await testLocation(location);
      const { store, advance, state, before } = await keptAndDoomed(place, project);
      const tables = await openTables(place);
      expect(JSON.stringify(await rowsIn(tables))).toContain("doomed");

      expect(await remove(store, advance, place)).toBe(2);
      expect(JSON.stringify(await rowsIn(tables))).not.toContain("doomed");
      expect((await sql`select 1 from search_docs`.execute(tables.sql)).rows).toHaveLength(2);
      expect(await state()).toEqual(before);
    },
  );

  it("finds a user by the id that the app sent, even in traces that wait for analysis", async () => {
    const store = await openTestStore(location);
    const runs = Array.from({ length: 205 }, (_, at) => traceOf(`t${at}`, { userId: "ann@example.com" }));
    await put(store, [...runs, traceOf("other", { userId: "bo@example.com" })]);
    await store.ingest("default", [fragmentOf(traceOf("waiting", { userId: "ann@example.com" }))]);
    expect(await store.deleteUser("default", "ann@example.com")).toBe(206);
    await store.analyseAll();
    expect(await found(store)).toEqual(["other"]);
  });

  it("finds a user whose id was masked by an earlier policy", async () => {
    const store = await openTestStore(location);
    await put(store, [traceOf("masked", { userId: "ann@example.com" })]);
    await store.updateSettings("default", { redaction: { mode: "secrets" } });
    await put(store, [traceOf("plain", { userId: "ann@example.com" })]);
    expect(await found(store, "user:ann@example.com")).toEqual(["plain", "masked"]);
    expect(await store.deleteUser("default", "ann@example.com")).toBe(2);
  });

  it.each([
    [{ patterns: ["EMP-\\d+"] }, "shop/EMP-1042/web", "shop/EMP-1043/web"],
    [{ patterns: ["EMP-(?<secret>\\d+)"] }, "EMP-7 Ann@Example.com", "EMP-7 bo@example.com"],
    [{ patterns: ["EMP-\\d+"] }, "EMP-7?to=ann%40example.com", "EMP-77?to=ann%40example.com"],
    [{ patterns: ["EMP-\\d+"] }, `${"long ".repeat(60)}EMP-7`, `${"long ".repeat(60)}EMP-8`],
    [{ keys: ["user.id"] }, "customer 7", "customer 70"],
    [{ ipAddresses: true }, "guest 203.0.113.9", "host 203.0.113.9"],
  ])("finds a user who was masked under %j, and no other", async (redaction, userId, neighbour) => {
    const store = await openTestStore(location);
    await store.updateSettings("default", { redaction });
    await put(store, [traceOf("masked", { userId }), traceOf("other", { userId: neighbour })]);
    await store.ingest("default", [fragmentOf(traceOf("waiting", { userId }))]);
    expect((await store.getTrace("default", "masked"))?.trace.userId).toContain("[REDACTED:");
    await store.updateSettings("default", { redaction: {} });
    await store.saveTrace(traceOf("later", { userId }));
    expect([await store.deleteUser("default", userId), await found(store)]).toEqual([3, ["other"]]);
  });

  it("takes an id as it is shown for the original too", async () => {
    const store = await openTestStore(location);
    await put(store, [traceOf("plain", { userId: "EMP-7" }), traceOf("other", { userId: "EMP-8" })]);
    await store.updateSettings("default", { redaction: { patterns: ["EMP-\\d+"] } });
    await put(store, [traceOf("masked", { userId: "EMP-7" })]);
    const shown = (await store.getTrace("default", "masked"))!.trace.userId!;
    expect([await store.deleteUser("default", shown), await found(store)]).toEqual([2, ["other"]]);
  });

  it("finds a user whose id has just reached a server with a slower clock", async () => {
    const place = await testLocation(location);
    const [store, slower] = [await openTestStore(place, clock(T0 + 5000)), await openTestStore(place, clock(T0))];
    const run = traceOf("t", { userId: "ann", spans: [toolSpan("s", "find")] });
    await store.ingest("default", [{ traceId: "t", spans: run.spans }]);
    await store.analyseAll();
    await slower.ingest("default", [fragmentOf(run)]);
    expect(await store.deleteUser("default", "ann")).toBe(1);
  });

  it("is not undone by an analysis that was under way, and frees the id", async () => {
    const [store, other] = await openTwoStores(location);
    await store.ingest("default", [fragmentOf(brokenRun("t"))]);
    await Promise.all([other.analyseAll(), store.deleteTrace("default", "t")]);
    expect([await found(store), await store.listIssues("default")]).toEqual([[], []]);
    expect(await store.deleteTrace("default", "t")).toBe(false);
    await put(store, [traceOf("t")]);
    expect((await store.getTrace("default", "t"))?.trace.spans).toEqual([]);
  });

  it("refuses the default project, and finishes one that a dead server began", async () => {
    const place = await testLocation(location);
    const store = await openTestStore(place);
    await expect(store.deleteProject("default")).rejects.toThrow("cannot be deleted");
    await store.createProject({ id: "doomed" });
    await putTelling(store, "t", "doomed");
    const tables = await openTables(place);
    await tables.sql.updateTable("projects").set({ deleting: 1 }).where("id", "=", "doomed").execute();
    await expect(store.listTraces("doomed")).rejects.toMatchObject({ mistake: "not-found" });
    expect(await expire(store)).toBe(2);
    expect(JSON.stringify(await rowsIn(tables))).not.toContain("doomed");
  });

  it("spares a new project under the id of one that a slower server still means to finish", async () => {
    const place = await testLocation(location);
    const store = await openTestStore(place);
    await store.createProject({ id: "shop" });
    await store.deleteProject("shop");
    await store.createProject({ id: "shop" });
    await put(store, [brokenRun("t")], "shop");

    const slower = { db: await openTables(place), now: Date.now, purgeWaitMs: 0 } as Context;
    expect(await finishDeleting(slower, "shop")).toBe(0);
    expect([await found(store, "", "shop"), await eventTypes(store, "shop")]).toEqual([
      ["t"],
      ["trace-settled", "issue-new"],
    ]);
  });

  it("keeps each project's traces for its own time, whatever their senders' clocks say", async () => {
    const { now, advance } = clock(T0);
    const store = await openTestStore(location, { now });
    await store.createProject({ id: "forever" });
    await store.updateSettings("default", { retentionDays: 2 });
    const traces = [traceOf("old", { startTime: T0 - DAY }), traceOf("new"), traceOf("future", { startTime: T0 * 2 })];
    for (const project of ["default", "forever"]) await put(store, traces, project);
    await store.addScores("default", [{ traceId: "never came", value: 1 }]);

    advance(DAY);
    expect(await expire(store)).toBe(0);
    advance(1);
    expect([await expire(store), await found(store)]).toEqual([1, ["future", "new"]]);
    advance(DAY);
    expect([await expire(store), await store.listScores("default", "never came")]).toEqual([2, []]);
    expect(await found(store, "", "forever")).toHaveLength(3);
  });

  it.each([T0 / 1000, T0 / 1e6, 0, 86_400_000])(
    "counts the age of a trace that starts at %d from its arrival",
    async (startTime) => {
      const { now, advance } = clock(T0);
      const store = await openTestStore(location, { now });
      await store.updateSettings("default", { retentionDays: 2 });
      await put(store, [traceOf("new", { startTime })]);
      advance(2 * DAY);
      expect([await expire(store), await found(store)]).toEqual([0, ["new"]]);
      advance(1);
      expect(await expire(store)).toBe(1);
    },
  );
});

// PostgreSQL's files are its own business, and no client can read them.
describe("deletion and the bytes of a SQLite database", () => {
  const bytesAt = (path: string) =>
    Buffer.concat(readdirSync(dirname(path)).map((name) => readFileSync(join(dirname(path), name))));

  /** The ends of every payload and index term there is. The index leaves out the start that neighbours share. */
  async function piecesIn(place: string): Promise<Set<string>> {
    const db = (await openTables(place)).sql;
    await sql`create virtual table temp.terms using fts5vocab(main, search_words, row)`.execute(db);
    const terms = (await sql<{ term: string }>`select term from temp.terms`.execute(db)).rows;
    const chunks = await db.selectFrom("chunks").select("body").execute();
    return new Set([
      ...terms.map(({ term }) => term.slice(3)),
      ...chunks.map(({ body }) => body.toString("latin1", 200, 220)),
    ]);
  }

  it.each(WAYS)("holds no name, payload or index term after that of $name", async ({ project, remove }) => {
    const [place, control] = [await sqliteLocation(), await sqliteLocation()];
    const { store, advance } = await keptAndDoomed(place, project);
    await putTelling(await openTestStore(control), "kept");
    const kept = await piecesIn(control);
    const pieces = ["doomed", ...[...(await piecesIn(place))].filter((piece) => !kept.has(piece))];
    const present = () => {
      const bytes = bytesAt(place);
      return pieces.filter((piece) => bytes.includes(piece, "latin1"));
    };
    expect(present().length).toBeGreaterThan(300);

    await remove(store, advance, place);
    expect(present().filter((piece) => !bytesAt(control).includes(piece, "latin1"))).toEqual([]);
  });

  it("reuses the space", async () => {
    const place = await sqliteLocation();
    const store = await openTestStore(place);
    const sizes = [];
    for (let round = 0; round < 3; round++) {
      const traces = Array.from({ length: 40 }, (_, at) =>
        traceOf(`${round}-${at}`, { spans: [toolSpan("a", "find", { output: noise(round * 100 + at, 1000) })] }),
      );
      await put(store, traces);
      await store.deleteTraces("default", await found(store));
      sizes.push(statSync(place).size);
    }
    expect(sizes[0]).toBeGreaterThan(800_000);
    expect(sizes[2]).toBeLessThan(sizes[0]! * 1.1);
  });
});
