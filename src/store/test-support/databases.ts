import { randomBytes } from "node:crypto";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { databaseUrl } from "../../../e2e/support/environment.js";
import { scratchFolder } from "../../../e2e/support/scratch.js";
import { openPipeline, type Pipeline, type PipelineOptions as StoreOptions } from "../../pipeline/index.js";
import type { Dialect } from "../database/dialect.js";
import { connect } from "../database/open.js";
import { untyped } from "../database/rows.js";
import { ALL_TABLES } from "../database/tables.js";
import type { StoredTrace } from "../types.js";

/** A pipeline and its store as one object, since a test of either needs the other. */
export type Store = Pipeline &
  Pipeline["store"] & { eachTrace(project: string, q?: string): AsyncGenerator<StoredTrace> };
export async function openStore(location: string, options?: StoreOptions): Promise<Store> {
  const pipeline = await openPipeline(location, options);
  async function* eachTrace(project: string, q?: string) {
    for (const { id } of (await pipeline.listTraces(project, { q, limit: 1000 })).traces)
      yield (await pipeline.getTrace(project, id))!;
  }
  return { ...pipeline.store, ...pipeline, eachTrace };
}

export async function queryPostgres(url: string, statement: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(statement)).rows;
  } finally {
    await client.end();
  }
}

const schemas: string[] = [];
afterAll(async () => {
  for (const schema of schemas) await queryPostgres(databaseUrl!, `drop schema ${schema} cascade`);
});

export const sqliteLocation = async () => join(scratchFolder(), "tellwatch.db");

/** A schema rather than a database, because Citus is set up for one database at a time. */
async function postgresLocation() {
  const schema = `test_${randomBytes(6).toString("hex")}`;
  await queryPostgres(databaseUrl!, `create schema ${schema}`);
  schemas.push(schema);
  const url = new URL(databaseUrl!);
  url.searchParams.set("options", `${url.searchParams.get("options") ?? ""} -csearch_path=${schema}`.trim());
  url.searchParams.set("application_name", schema);
  return url.href;
}

/** Each `location()` gives a new empty database, which is removed when the test file ends. */
export const DATABASES = [
  { name: "SQLite", location: sqliteLocation },
  ...(databaseUrl ? [{ name: "PostgreSQL", location: postgresLocation }] : []),
];

const spareSchemas: string[] = [];
const EMPTYING = [
  ...[...ALL_TABLES.map(({ name }) => name), "search_docs"]
    .filter((name) => name !== "schema_versions" && name !== "projects")
    .map((name) => `delete from ${name}`),
  "delete from projects where id != 'default'",
  "update projects set name = 'Default', settings = '{}'",
].join(";");

/** A database without data, for the current test. Tests pass a schema on, as making its tables costs more than most. */
export async function testLocation(location: () => Promise<string>): Promise<string> {
  if (location !== postgresLocation) return location();
  const place = spareSchemas.pop() ?? (await location());
  onTestFinished(async () => {
    await queryPostgres(place, EMPTYING);
    spareSchemas.push(place);
  });
  return place;
}

/** A store that the tests of one `describe` block share, and must only read. */
export function sharedStore(
  location: () => Promise<string>,
  options: StoreOptions,
  fill: (store: Store) => Promise<unknown>,
) {
  let store: Store;
  beforeAll(async () => {
    store = await openStore(await location(), options);
    await fill(store);
    return store.close;
  });
  return () => store;
}

/** A store that is closed when the current test ends. */
export async function openTestStore(
  location: string | (() => Promise<string>),
  options?: StoreOptions,
): Promise<Store> {
  const store = await openStore(typeof location === "string" ? location : await testLocation(location), options);
  onTestFinished(() => store.close());
  return store;
}

/** Two servers' stores on one database. */
export async function openTwoStores(location: () => Promise<string>): Promise<[Store, Store]> {
  const place = await testLocation(location);
  return [await openTestStore(place), await openTestStore(place)];
}

/** The tables themselves, for what no method of the store shows. Closed when the current test ends. */
export async function openTables(location: string) {
  const db = await connect(location, true);
  onTestFinished(() => db.sql.destroy());
  return db;
}

/** Every row of every table but the word index, in an order that is the same in both databases. */
export async function rowsIn({ sql }: Dialect) {
  const rows: Record<string, unknown[]> = {};
  for (const { name, key } of ALL_TABLES) {
    const all = untyped(sql).selectFrom(name).selectAll();
    rows[name] = await key.reduce((query, column) => query.orderBy(column), all).execute();
  }
  return rows;
}
