import { StoreInputError, StoreUnavailableError } from "../errors.js";
import type { Dialect } from "./dialect.js";
import { firstMigration } from "./first-migration.js";
import { putRows } from "./rows.js";
import { secondMigration } from "./second-migration.js";
import { ALL_TABLES } from "./tables.js";

/** `db.sql` is the transaction that all pending migrations share. It may name tables whose old rows must leave no copy. */
// biome-ignore lint/suspicious/noConfusingVoidType: most migrations have nothing to return
export type Migration = (db: Dialect) => Promise<{ rewrite: string[] } | void>;

/** A database's format is how many of these it has had, so add to the end, and never change one that was released. */
export const MIGRATIONS: readonly Migration[] = [firstMigration, secondMigration];

/** 0 for a database that is free to become ours. Refuses another program's. */
async function storedFormat(db: Dialect): Promise<number> {
  const tables = await db.tableNames(db.sql);
  if (tables.includes("schema_versions")) {
    const format = db.sql.selectFrom("schema_versions").select("version").where("part", "=", "core");
    return (await format.executeTakeFirst())?.version ?? 0;
  }
  // A PostgreSQL schema may hold an extension's tables, or be shared with another program.
  const foreign = tables.find((table) => db.kind === "sqlite" || ALL_TABLES.some(({ name }) => name === table));
  if (foreign === undefined) return 0;
  throw new StoreInputError("invalid", `This is not a Tellwatch database: it has its own table "${foreign}".`);
}

/** What the database lacks, found by reading only. Refuses one that a newer release has written. */
export async function inspect(db: Dialect, migrations = MIGRATIONS) {
  const format = await storedFormat(db);
  if (format <= migrations.length) return { isEmpty: format === 0, pending: migrations.slice(format) };
  throw new StoreInputError(
    "invalid",
    `This database was written by a newer Tellwatch (its format is ${format}, and this release reads up to ${migrations.length}). It has not been changed. Upgrade Tellwatch to open it.`,
  );
}

/** Applies what the database lacks, all or nothing. Several servers may do so at once. */
export async function migrate(db: Dialect, migrations = MIGRATIONS) {
  const { pending } = await inspect(db, migrations);
  await db.adopt();
  if (pending.length === 0) return;
  const rewrite: string[] = [];
  await db.sql.transaction().execute(async (trx) => {
    await db.lock(trx, "database", 0);
    const within = { ...db, sql: trx };
    for (const migration of (await inspect(within, migrations)).pending) {
      rewrite.push(...((await migration(within))?.rewrite ?? []));
    }
    await db.distribute(
      trx,
      ALL_TABLES.flatMap(({ name, perTrace }) => (perTrace ? name : [])),
    );
    await putRows(trx, "schema_versions", [{ part: "core", version: migrations.length }]);
  });
  if (rewrite.length === 0) return;
  // The upgrade stands though the disk has no room for this: SQLite has already zeroed the rows that were replaced.
  await db.rewrite(rewrite).catch((error) => {
    if (!(error instanceof StoreUnavailableError)) throw error;
  });
  await db.emptyLog();
}
