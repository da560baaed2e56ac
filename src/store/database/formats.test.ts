import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { restore } from "../../pipeline/backup.js";
import {
  DATABASES,
  openTables,
  openTestStore,
  rowsIn,
  sqliteLocation,
  testLocation,
} from "../test-support/databases.js";
import { found } from "../test-support/traces.js";

// Each fixture was written by scripts/database-fixture.mjs of the release that brought in its format.
const FIXTURES = new URL("fixtures/", import.meta.url);

async function unpacked(name: string) {
  const file = await sqliteLocation();
  writeFileSync(file, gunzipSync(readFileSync(new URL(name, FIXTURES))));
  return file;
}

describe.each(readdirSync(FIXTURES))("%s", (name) => {
  it("ends up with the tables of a new database, so no released migration has been edited", async () => {
    const schemaOf = async (file: string) => {
      await openTestStore(file);
      return (await sql`select name, sql from sqlite_schema order by name`.execute((await openTables(file)).sql)).rows;
    };
    expect(await schemaOf(await unpacked(name))).toEqual(await schemaOf(await sqliteLocation()));
  });

  it.each(DATABASES)("is read, searched, analysed and emptied on $name", async ({ location }) => {
    const place = await testLocation(location);
    await restore(await unpacked(name), place);
    const store = await openTestStore(place);
    expect(await store.analyseAll()).toBe(1);

    const ids = await found(store);
    expect(ids.length).toBeGreaterThan(5);
    expect(await found(store, "order agent:demo-support-agent meta.version:1.0 spans>0")).not.toEqual([]);
    expect(await found(store, "is:demo")).toEqual(ids);
    const summaries = [];
    for await (const { trace, summary } of store.eachTrace("default")) {
      expect(trace.spans).toHaveLength(summary.spanCount);
      expect(trace.spans[0]?.input).toMatchObject({
        messages: expect.arrayContaining([{ role: "user", content: trace.input }]),
      });
      summaries.push(summary);
    }
    expect(summaries.flatMap(({ findings }) => findings).filter((finding) => finding.falseAlarm)).toHaveLength(1);
    expect((await store.overview("default")).total).toMatchObject({ runs: ids.length, scores: [{ mean: 0.5 }] });
    expect(await store.listIssues("default", { status: "resolved" })).toHaveLength(1);
    expect((await store.getSettings("default")).redaction.keys).toEqual(["badge"]);
    expect(await store.access.listKeys("default")).toMatchObject([{ name: "ci" }]);

    // What that release added to the sums, this one must take away exactly.
    await store.deleteTraces("default", ids);
    expect(await rowsIn(await openTables(place))).toMatchObject({ rollups: [], run_groups: [], issues: [] });
  });
});
