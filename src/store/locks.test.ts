import { sql } from "kysely";
import { describe, expect, it, onTestFinished } from "vitest";
import { fragmentOf } from "../formats/fragment.js";
import { crashed, liveRun, openServers, SECOND, startReceiver } from "../server/monitoring/test-support/setting.js";
import type { Dialect } from "./database/dialect.js";
import { DATABASES, openTables, openTestStore, sqliteLocation, testLocation } from "./test-support/databases.js";
import { brokenRun, clock, DAY, found, put, traceOf } from "./test-support/traces.js";

/** A transaction that has these locks, and does nothing until it is told to end. */
async function holding(db: Dialect, names: string[]) {
  const trx = await db.sql.startTransaction().execute();
  const end = async () => void (trx.isRolledBack || (await trx.rollback().execute()));
  onTestFinished(end);
  const parts = Array.from({ length: 256 }, (_, part) => part);
  for (const name of names) await db.lock(trx, name, 0, name.startsWith("traces") ? parts : undefined);
  return { trx, end };
}

describe.each(DATABASES.filter(({ name }) => name === "PostgreSQL"))(
  "one project's stuck locks on $name",
  ({ location }) => {
    it.each([[["derived"]], [["derived", "traces", "settings", "access", "baselines"]]])(
      "hold up no other project, and lose nothing: %s",
      async (locks) => {
        const place = await testLocation(location);
        const { now, advance } = clock();
        const store = await openTestStore(place, { now });
        for (const id of ["stuck", "shop", "gone"]) await store.createProject({ id });
        await put(store, [traceOf("old")], "stuck");
        await store.ingest("stuck", [fragmentOf(brokenRun("t"))]);
        advance(1);
        const { end } = await holding(
          await openTables(place),
          locks.map((lock) => `${lock} stuck`),
        );
        // More than the store has connections.
        const waiting = Promise.all(
          Array.from({ length: 12 }, () => store.addScores("stuck", [{ traceId: "old", name: "n", value: 1 }])),
        );

        await put(store, [brokenRun("t"), brokenRun("u")], "shop");
        await store.addScores("shop", [{ traceId: "t", name: "n", value: 1 }]);
        await store.updateSettings("shop", { retentionDays: 1 });
        await store.experiments.setBaseline("shop", "suite", null);
        await store.access.setRole("shop", "nobody", undefined);
        expect(await store.deleteTrace("shop", "u")).toBe(true);
        await store.deleteProject("gone");
        expect([await found(store, "", "shop"), await found(store, "", "stuck")]).toEqual([["t"], ["old"]]);
        advance(30 * DAY);
        expect((await store.applyRetention()).deleted).toBe(1);

        await end();
        await waiting;
        await store.analyseAll();
        expect((await store.overview("stuck")).total).toMatchObject({ runs: 2, scores: [{ count: 12 }] });
      },
      20_000,
    );

    it("hold up no other project's alerts, and two servers then send its own once", async () => {
      const [{ app, call, record, runJobs }, receiver] = [await openServers(location, 2), await startReceiver()];
      for (const project of ["stuck", "works"]) {
        await app.store.createProject({ id: project });
        const hook = { name: "c", type: "webhook", url: receiver.url };
        const { channel } = await call("POST", `alerts/channels?project=${project}`, hook);
        const rule = { name: "r", condition: { type: "issue" }, channels: [channel.id] };
        await call("POST", `alerts/rules?project=${project}`, rule);
      }
      await put(app.store, [liveRun("t", crashed("Ledger locked"))], "stuck");
      const { end } = await holding(await openTables(app.database), ["derived stuck"]);
      await record([liveRun("t", crashed("Parcel lost"))], "works");
      expect(receiver.summaries()).toEqual([expect.stringContaining("Parcel lost")]);
      await end();
      await runJobs(SECOND);
      await runJobs(SECOND);
      expect(receiver.summaries().slice(1)).toEqual([expect.stringContaining("Ledger locked")]);
    }, 20_000);
  },
);

describe.each(DATABASES)("a ping on $name", ({ name, location }) => {
  it("passes during a long write, and fails once a table is missing", async () => {
    const place = await location();
    const [store, db] = [await openTestStore(place), await openTables(place)];
    await put(store, [traceOf("t")]);
    const { trx, end } = await holding(db, ["derived default", "traces default"]);
    await trx.updateTable("traces").set({ attempts: 1 }).execute();
    await Promise.all([store.ping(), db.ping()]);
    await end();
    await sql`drop table chunks`.execute(db.sql);
    await expect(store.ping()).rejects.toThrow("chunks");
  });

  it("fails on a database that can only be read", async () => {
    const place = await testLocation(location);
    await openTestStore(place);
    const isFile = location === sqliteLocation;
    const db = await openTables(
      isFile ? place : place.replace("options=", "options=-cdefault_transaction_read_only%3Don+"),
    );
    if (isFile) await sql`pragma query_only = on`.execute(db.sql);
    await expect(db.ping(), name).rejects.toThrow(/read-?only/);
  });
});
