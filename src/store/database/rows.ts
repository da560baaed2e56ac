import { CompiledQuery, type Kysely, sql } from "kysely";
import { addTo } from "../../../core/model/index.js";
import { CORE_TABLES, type Schema, type Sql } from "./schema.js";

/** Well under what either database takes in one statement. */
const MOST_PARAMETERS = 5000;

export function* slices<Item>(items: readonly Item[], size = MOST_PARAMETERS): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

type AnyTables = Record<string, Record<string, unknown>>;

/** For code that works on any table. */
export const untyped = (db: Sql) => db as unknown as Kysely<AnyTables>;

// The statements that ingest and analysis repeat are written as text: the query builder took a fifth of a small
// request's time. Their table and column names come from our code, never from input.

/** `statement` has a `?` for each parameter, and no other. */
async function run<Row>(db: Sql, statement: string, parameters: unknown[]): Promise<Row[]> {
  let count = 0;
  const isNumbered = sql`${0}`.compile(db).sql === "$1";
  const text = isNumbered ? statement.replaceAll("?", () => `$${++count}`) : statement;
  return (await db.executeQuery<Row>(CompiledQuery.raw(text, parameters))).rows;
}

const listOf = (count: number, item = "?") => `${item},`.repeat(count).slice(0, -1);
const quoted = (name: string) => `"${name}"`;

/** Every row must have the columns of the first. */
export async function insertRows(trx: Sql, table: string, rows: readonly object[], onConflict = "") {
  const columns = Object.keys(rows[0] ?? {});
  for (const slice of slices(rows as AnyTables[string][], Math.floor(MOST_PARAMETERS / columns.length))) {
    const parameters: unknown[] = [];
    for (const row of slice) for (const column of columns) parameters.push(row[column]);
    const values = listOf(slice.length, `(${listOf(columns.length)})`);
    await run(trx, `insert into ${table} (${columns.map(quoted)}) values ${values} ${onConflict}`, parameters);
  }
}

export function upsertRows(trx: Sql, table: string, key: readonly string[], rows: readonly object[]) {
  const changed = Object.keys(rows[0] ?? {}).filter((column) => !key.includes(column));
  const updates = changed.map(quoted).map((column) => `${column} = excluded.${column}`);
  const action = updates.length > 0 ? `update set ${updates}` : "nothing";
  return insertRows(trx, table, rows, `on conflict (${key.map(quoted)}) do ${action}`);
}

/** Writes whole rows, in place of any with the same key. */
export function putRows<Table extends keyof Schema>(trx: Sql, table: Table, rows: readonly Schema[Table][]) {
  return upsertRows(trx, table, CORE_TABLES.find(({ name }) => name === table)?.key ?? [], rows);
}

type ProjectTable = Exclude<keyof Schema, "schema_versions" | "store_state" | "projects">;

const among = (column: string, values: unknown[]) => `project = ? and ${quoted(column)} in (${listOf(values.length)})`;

/** A project's rows whose `column` holds one of `values`. */
export async function rowsWhere<Table extends ProjectTable>(
  db: Sql,
  table: Table,
  project: string,
  column: keyof Schema[Table] & string,
  values: readonly string[],
): Promise<Schema[Table][]> {
  const found = [];
  for (const slice of slices(values)) {
    const statement = `select * from ${table} where ${among(column, slice)}`;
    found.push(await run<Schema[Table]>(db, statement, [project, ...slice]));
  }
  return found.flat();
}

export async function deleteWhere(trx: Sql, table: string, project: string, column: string, values: readonly string[]) {
  for (const slice of slices(values)) {
    await run(trx, `delete from ${table} where ${among(column, slice)}`, [project, ...slice]);
  }
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

export const flag = (value: unknown) => (value ? 1 : 0);
