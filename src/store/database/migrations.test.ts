import { readFileSync, statSync } from "node:fs";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import {
  DATABASES,
  openStore,
  openTables,
  openTestStore,
  rowsIn,
  sqliteLocation,
  testLocation,
} from "../test-support/databases.js";
import { found, put, traceOf } from "../test-support/traces.js";
import { inspect, MIGRATIONS, type Migration, migrate } from "./migrations.js";
import { ALL_TABLES } from "./tables.js";

const creating =
  (table: string): Migration =>
  (db) =>
    db.sql.schema.createTable(table).addColumn("id", db.types.text).execute();

/** The migrations of a later release. */
const later = (...added: Migration[]) => [...MIGRATIONS, ...added];

describe.each(DATABASES)("migrations on $name", ({ location }) => {
  it("are applied once by servers that start together, all or nothing, and then keep older releases out", async () => {
    const place = await location();
    const [store] = await Promise.all([openTestStore(place), openTestStore(place), openTestStore(place)]);
    await put(store, [traceOf("t")]);
    const db = await openTables(place);
    const state = async () => [(await db.tableNames(db.sql)).sort(), await rowsIn(db)];
    const before = await state();

    const failing = later(creating("one"), creating("two"), creating("two"));
    await expect(migrate(db, failing)).rejects.toThrow("already exists");
    expect(await state()).toEqual(before);

    const next = later(creating("two"), creating("three"));
    await Promise.all([migrate(db, next), migrate(await openTables(place), next)]);
    expect(await db.tableNames(db.sql)).toEqual(expect.arrayContaining(["two", "three"]));
    expect([(await inspect(db, next)).pending, await found(store)]).toEqual([[], ["t"]]);

    const upgraded = await state();
    await expect(openStore(place)).rejects.toThrow("written by a newer Tellwatch");
    await expect(migrate(db, later(creating("two")))).rejects.toThrow(`its format is ${next.length}`);
    expect(await state()).toEqual(upgraded);
  });

  it("distribute the per-trace tables by trace id on Citus, and no others", async () => {
    const place = await testLocation(location);
    await openTestStore(place);
    const db = await openTables(place);
    const column = async (query: string) =>
      (await sql.raw<{ name: string }>(query).execute(db.sql)).rows.map((row) => row.name);
    const perTrace = ALL_TABLES.filter((table) => table.perTrace);
    for (const { key } of perTrace) expect(key).toContain("trace_id");
    if (db.kind === "sqlite" || !(await column("select extname as name from pg_extension")).includes("citus")) return;
    const distributed = await column(`select relname as name from public.citus_tables join pg_class on oid = table_name
      where distribution_column = 'trace_id' and relnamespace = current_schema()::regnamespace`);
    expect(distributed.sort()).toEqual([...perTrace.map(({ name }) => name), "search_docs"].sort());
  });

  it("leave another program's database alone, and an empty one when only reading was asked for", async () => {
    const place = await location();
    const db = await openTables(place);
    await expect(openStore(place, { create: false })).rejects.toThrow("holds no Tellwatch data");
    await creating("projects")(db);
    await expect(openStore(place)).rejects.toThrow('not a Tellwatch database: it has its own table "projects"');
    expect(await db.tableNames(db.sql)).toEqual(["projects"]);
  });
});

it("changes no byte of a newer SQLite file, and keeps a new one from other users", async () => {
  const place = await sqliteLocation();
  await (await openStore(place)).close();
  expect(statSync(place).mode & 0o777).toBe(0o600);
  const db = await openTables(place);
  await sql`update schema_versions set version = 99 where part = 'core'`.execute(db.sql);
  await sql`pragma journal_mode = delete`.execute(db.sql);
  const bytes = readFileSync(place);
  await expect(openStore(place)).rejects.toThrow("its format is 99");
  expect(readFileSync(place).equals(bytes)).toBe(true);
});

it.each([
  ["mysql://127.0.0.1/traces", "not a mysql:// URL"],
  [" ", "not empty"],
  ["postgres://ann:se/cret@127.0.0.1/traces", "Percent-encode"],
])("explains why %j is no database", async (place, message) => {
  await expect(openStore(place)).rejects.toThrow(message);
});
