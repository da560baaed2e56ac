import { sql } from "kysely";
import type { Trace } from "../../core/model/index.js";
import type { Dialect } from "./database/dialect.js";
import { groupBy, insertRows, rowsWhere, untyped } from "./database/rows.js";
import type { ChunkRow, Sql, SummaryRow } from "./database/schema.js";
import { ALL_TABLES } from "./database/tables.js";
import type { TableInfo } from "./database/types.js";
import { StoreInputError } from "./errors.js";
import { termsOf } from "./search/facets.js";
import { adoptSecrets } from "./secrets/stored-secrets.js";
import { chunksOf } from "./traces/chunks.js";

/** The trace that chunks hold. */
export type TraceDecoder = (traceId: string, chunks: ChunkRow[]) => Trace;

async function* pagesOf(db: Sql, { name, key }: TableInfo) {
  // The rows of other tables may be large.
  const pageRows = name === "span_rows" ? 2000 : 100;
  const columns = sql.join(key.map((column) => sql.ref(column)));
  const all = untyped(db).selectFrom(name).selectAll().orderBy(columns).limit(pageRows);
  for (let rows = await all.execute(); rows.length > 0; ) {
    yield rows;
    const last = sql.join(key.map((column) => rows.at(-1)?.[column]));
    rows = await all.where(sql<boolean>`(${columns}) > (${last})`).execute();
  }
}

/** Each database has its own kind of word index, so it is built from the traces and not copied. */
async function index(target: Dialect, trx: Sql, from: Sql, summaries: SummaryRow[], decode: TraceDecoder) {
  for (const [project, rows] of groupBy(summaries, (row) => row.project)) {
    const documents = [];
    for (const row of rows) {
      const summary = JSON.parse(row.summary);
      const [chunks = []] = summary.analysisFailed ? [] : (await chunksOf(from, project, [row.trace_id])).values();
      const trace = decode(row.trace_id, chunks);
      const spans = await rowsWhere(from, "span_rows", project, "trace_id", [row.trace_id]);
      const terms = termsOf(trace, summary, row, JSON.parse(row.facts), spans);
      documents.push({ traceId: row.trace_id, startTime: row.start_time, terms });
    }
    await target.index.put(trx, project, documents);
  }
}

async function copyRows(from: Sql, target: Dialect, trx: Sql, decode: TraceDecoder) {
  for (const table of ALL_TABLES) {
    for await (const rows of pagesOf(from, table)) {
      await insertRows(trx, table.name, rows);
      if (table.name === "summaries") await index(target, trx, from, rows as unknown as SummaryRow[], decode);
    }
  }
}

/** Whether anyone has put anything in it: a new database holds only its version and an untouched default project. */
export async function holdsData(db: Sql): Promise<boolean> {
  const projects = await db.selectFrom("projects").select("settings").execute();
  if (projects.length > 1 || projects[0]?.settings !== "{}") return true;
  for (const { name } of ALL_TABLES) {
    if (["schema_versions", "store_state", "projects"].includes(name)) continue;
    if ((await untyped(db).selectFrom(name).selectAll().limit(1).execute()).length > 0) return true;
  }
  return false;
}

export const notEmpty = () =>
  new StoreInputError(
    "conflict",
    "The target database already holds data. Choose an empty one, or use --force to replace all of it.",
  );

export interface CopyOptions {
  decode: TraceDecoder;
  replace?: boolean;
  /** A backup gets no key of its own, so its secrets stay under the source's. */
  isBackup?: boolean;
}

/** Makes `target` hold what `source` held at one moment, all or nothing. Both must be at the present version. */
export async function copyDatabase(
  source: Dialect,
  target: Dialect,
  { decode, replace, isBackup }: CopyOptions,
): Promise<void> {
  const snapshot = source.sql.transaction().setIsolationLevel("repeatable read").setAccessMode("read only");
  await snapshot.execute((from) =>
    target.sql.transaction().execute(async (trx) => {
      await target.lock(trx, "database", 0);
      if (!replace && (await holdsData(trx))) throw notEmpty();
      await target.index.clear(trx);
      for (const { name } of ALL_TABLES.toReversed()) await untyped(trx).deleteFrom(name).execute();
      await copyRows(from, target, trx, decode);
      if (!isBackup) await adoptSecrets({ ...target, sql: trx }, source.keyring);
    }),
  );
}
