import { StoreInputError } from "../errors.js";
import { MODULES, type StoreModule } from "../modules.js";
import type { Dialect } from "./dialect.js";
import { firstMigration } from "./first-migration.js";
import { putRows } from "./rows.js";
import { secondMigration } from "./second-migration.js";
import { ALL_TABLES } from "./tables.js";
import type { Database } from "./types.js";

/** `db.sql` is the transaction that all pending migrations share. */
export type Migration = (db: Dialect) => Promise<void>;
type Migrations = ReadonlyMap<string, readonly Migration[]>;

/**
 * The core's migrations, then each module's. A part's version is how many of its own a database has had, so add to the
 * end of a list, and never change one that was released.
 */
export const MIGRATIONS: Migrations = new Map<string, readonly Migration[]>([
  ["core", [firstMigration, secondMigration]],
  ...Object.entries<StoreModule>(MODULES).map(([name, { migrations }]): [string, Migration[]] => [
    name,
    migrations.map((migration) => (db) => migration(db as unknown as Database<never>)),
  ]),
]);

/** Empty for a database that is free to become ours. Refuses another program's. */
async function storedVersions(db: Dialect): Promise<Map<string, number>> {
  const tables = await db.tableNames(db.sql);
  if (tables.includes("schema_versions")) {
    const rows = await db.sql.selectFrom("schema_versions").selectAll().execute();
    return new Map(rows.map(({ part, version }) => [part, version]));
  }
  // A PostgreSQL schema may hold an extension's tables, or be shared with another program.
  const foreign = tables.find((table) => db.kind === "sqlite" || ALL_TABLES.some(({ name }) => name === table));
  if (foreign === undefined) return new Map();
  throw new StoreInputError("invalid", `This is not a Tellwatch database: it has its own table "${foreign}".`);
}

/** What the database lacks, found by reading only. Refuses one that a newer release has written. */
export async function inspect(db: Dialect, migrations = MIGRATIONS) {
  const versions = await storedVersions(db);
  for (const [part, version] of versions) {
    const known = migrations.get(part)?.length ?? 0;
    if (version <= known) continue;
    throw new StoreInputError(
      "invalid",
      `This database was written by a newer Tellwatch (its ${part} tables are at version ${version}, and this release reads up to ${known}). It has not been changed. Upgrade Tellwatch to open it.`,
    );
  }
  const pending = [...migrations].flatMap(([part, all]) => all.slice(versions.get(part) ?? 0));
  return { isEmpty: versions.size === 0, pending };
}

/** Applies what the database lacks, all or nothing. Several servers may do so at once. */
export async function migrate(db: Dialect, migrations = MIGRATIONS) {
  const { pending } = await inspect(db, migrations);
  await db.adopt();
  if (pending.length === 0) return;
  await db.sql.transaction().execute(async (trx) => {
    await db.lock(trx, "migrations");
    const within = { ...db, sql: trx };
    for (const migration of (await inspect(within, migrations)).pending) await migration(within);
    await db.distribute(
      trx,
      ALL_TABLES.flatMap(({ name, perTrace }) => (perTrace ? name : [])),
    );
    const versions = [...migrations].map(([part, all]) => ({ part, version: all.length }));
    await putRows(trx, "schema_versions", versions);
  });
}
