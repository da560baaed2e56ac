import { chmod, mkdir, mkdtemp, open, realpath, rename, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import { type CopyOptions, copyDatabase, holdsData, notEmpty, type TraceDecoder } from "./copy.js";
import type { Dialect } from "./database/dialect.js";
import { inspect } from "./database/migrations.js";
import { connect, isPostgresUrl, openDatabase, openUnchanged } from "./database/open.js";
import { StoreInputError } from "./errors.js";
import { adoptSecrets } from "./secrets/stored-secrets.js";

async function using<Result>(opening: Promise<Dialect>, use: (db: Dialect) => Promise<Result>): Promise<Result> {
  const db = await opening;
  try {
    return await use(db);
  } finally {
    await db.sql.destroy();
  }
}

async function inScratchFolder(parent: string, use: (file: string) => Promise<void>) {
  const folder = await mkdtemp(join(parent, ".tellwatch-"));
  try {
    await use(join(folder, "copy.db"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

const snapshot = (db: Dialect, file: string) => sql`vacuum into ${file}`.execute(db.sql);

/** A source from an older release is upgraded on the way, in a copy, so that the older release can still open it. */
async function copyTo(location: string, source: Dialect, options: CopyOptions) {
  const copy = (from: Dialect) => using(openDatabase(location, true), (to) => copyDatabase(from, to, options));
  if ((await inspect(source)).pending.length === 0) return copy(source);
  if (source.kind === "postgres") {
    const advice = "Use that release for this, or upgrade the database first with `tellwatch migrate`.";
    throw new StoreInputError("invalid", `The database is from an older Tellwatch. ${advice}`);
  }
  return inScratchFolder(tmpdir(), async (file) => {
    await snapshot(source, file);
    await using(openDatabase(file, false), copy);
  });
}

async function writeBackup(source: Dialect, path: string, decode: TraceDecoder) {
  await mkdir(dirname(path), { recursive: true });
  // Under another name until it is whole and on disk, so that a backup that was cut short cannot pass for one.
  await inScratchFolder(dirname(path), async (file) => {
    await (source.kind === "sqlite" ? snapshot(source, file) : copyTo(file, source, { decode, isBackup: true }));
    // A file that expects a log beside it could not be restored from a read-only disk.
    await using(connect(file, false), (copy) => sql`pragma journal_mode = delete`.execute(copy.sql));
    await chmod(file, 0o600);
    const handle = await open(file, "r+");
    await handle.sync().finally(() => handle.close());
    await rename(file, path);
  });
}

/** Writes the whole database, as it was at one moment, to a new SQLite file. Servers may go on using it meanwhile. */
export async function backup(decode: TraceDecoder, location: string, path: string): Promise<void> {
  refuseUrl(path);
  if (await stat(path).catch(() => undefined)) {
    throw new StoreInputError("conflict", `${path} already exists. A backup never overwrites a file.`);
  }
  await using(openUnchanged(location), (source) => writeBackup(source, path, decode));
}

function refuseUrl(path: string) {
  if (!isPostgresUrl(path)) return;
  throw new StoreInputError("invalid", "A backup is a file. To copy one database to another, use `migrate --to`.");
}

async function refuseSame(from: string, to: string) {
  const real = (location: string) => realpath(location).catch(() => location);
  if ((await real(from)) !== (await real(to))) return;
  throw new StoreInputError("invalid", "The source and the target are the same database.");
}

async function refuseDamaged(db: Dialect, path: string) {
  const { rows } = await sql<{ quick_check: string }>`pragma quick_check(1)`
    .execute(db.sql)
    .catch(() => ({ rows: [] }));
  if (rows[0]?.quick_check !== "ok") throw new StoreInputError("invalid", `The backup ${path} is damaged.`);
}

/** Makes the database at `location` what the backup at `path` is. The backup itself is only read. */
export async function restore(
  decode: TraceDecoder,
  path: string,
  location: string,
  { replace = false } = {},
): Promise<void> {
  refuseUrl(path);
  await refuseSame(path, location);
  await using(openUnchanged(path), async (source) => {
    await refuseDamaged(source, path);
    if (isPostgresUrl(location)) return copyTo(location, source, { decode, replace });
    if (!replace && (await using(openDatabase(location, true), (target) => holdsData(target.sql)))) throw notEmpty();
    await (await import("./database/sqlite.js")).overwriteFile(path, location);
    await using(openDatabase(location, true), async (target) => {
      await target.sql.transaction().execute((trx) => adoptSecrets({ ...target, sql: trx }, source.keyring));
      await target.emptyLog();
    });
  });
}

/** Copies a whole database to another, of either kind, and leaves the first as it is. */
export async function moveDatabase(
  decode: TraceDecoder,
  from: string,
  to: string,
  { replace = false } = {},
): Promise<void> {
  await refuseSame(from, to);
  await using(openUnchanged(from), (source) => copyTo(to, source, { decode, replace }));
}
