import { chmodSync, existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import {
  CompiledQuery,
  type DatabaseConnection,
  Kysely,
  SqliteDialect,
  SqliteDriver,
  sql,
  type TransactionSettings,
} from "kysely";
import { type Outage, StoreInputError, StoreUnavailableError } from "../errors.js";
import { keyFileOf } from "../secrets/key-file.js";
import { Keyring } from "../secrets/keyring.js";
import type { Dialect } from "./dialect.js";
import { INGEST_PROBES, type Schema } from "./schema.js";
import { sqliteIndex } from "./sqlite-index.js";
import { LOCK_WAIT_MS } from "./types.js";

const CACHED_STATEMENTS = 100;
const LONGEST_CACHED_SQL = 4000;

const OUTAGES = new Map<string, Outage>([
  ["BUSY", "busy"],
  ["LOCKED", "busy"],
  ["PROTOCOL", "busy"],
  ["FULL", "disk-full"],
  ["IOERR", "io"],
  ["CANTOPEN", "io"],
  ["NOMEM", "io"],
  ["READONLY", "io"],
]);

const outageOf = (error: unknown) =>
  error instanceof Sqlite.SqliteError ? OUTAGES.get(error.code.split("_")[1] ?? "") : undefined;

/** Waits for other writers with a timer, because SQLite's own wait would hold up the whole thread. */
class PatientConnection implements DatabaseConnection {
  readonly streamQuery: DatabaseConnection["streamQuery"];

  constructor(
    private readonly connection: DatabaseConnection,
    private readonly pause: () => Promise<void>,
  ) {
    this.streamQuery = connection.streamQuery.bind(connection);
  }

  async executeQuery<Row>(query: CompiledQuery) {
    const parameters = query.parameters.map((value) => (typeof value === "string" ? value.toWellFormed() : value));
    const deadline = Date.now() + LOCK_WAIT_MS;
    for (;;) {
      try {
        return await this.connection.executeQuery<Row>({ ...query, parameters });
      } catch (error) {
        const outage = outageOf(error);
        if (!outage) throw error;
        if (outage !== "busy" || Date.now() > deadline) throw new StoreUnavailableError(outage, error as Error);
        await this.pause();
      }
    }
  }
}

class Driver extends SqliteDriver {
  constructor(private readonly file: Sqlite.Database) {
    const statements = new Map<string, Sqlite.Statement>();
    const prepare = (text: string) => {
      const statement = statements.get(text) ?? file.prepare(text);
      if (statements.size >= CACHED_STATEMENTS) statements.clear();
      if (text.length <= LONGEST_CACHED_SQL && !text.startsWith("pragma")) statements.set(text, statement);
      return statement;
    };
    super({
      database: {
        prepare,
        close: () => file.close(),
        get inTransaction() {
          return file.inTransaction;
        },
      },
    });
  }

  override async acquireConnection() {
    return new PatientConnection(await super.acquireConnection(), () => this.pause());
  }

  /** Lends the connection out meanwhile, so that other requests can read and get ready for their own turn. */
  private async pause() {
    const isLent = !this.file.inTransaction;
    if (isLent) await super.releaseConnection();
    await sleep(1 + Math.random() * 3);
    if (isLent) await super.acquireConnection();
  }

  /** A transaction that reads and then asks for the write lock fails if another wrote in between, so ask first. */
  override async beginTransaction(connection: DatabaseConnection, settings?: TransactionSettings) {
    await connection.executeQuery(
      CompiledQuery.raw(settings?.accessMode === "read only" ? "begin" : "begin immediate"),
    );
  }

  /** After some failures, such as a full disk, SQLite has already rolled back. */
  override async rollbackTransaction(connection: DatabaseConnection) {
    if (this.file.inTransaction) await super.rollbackTransaction(connection);
  }
}

function openFile(path: string, create: boolean) {
  const isNew = !existsSync(path);
  if (isNew && !create) throw new StoreInputError("not-found", `There is no database at ${path}.`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    const file = new Sqlite(path, { timeout: 0 });
    // SQLite gives its log the same permissions.
    if (isNew && !file.memory) chmodSync(path, 0o600);
    return file;
  } catch (error) {
    throw new StoreInputError("invalid", `The database ${path} cannot be opened: ${(error as Error).message}.`);
  }
}

export function openSqlite(path: string, create: boolean): Dialect {
  const keyring = new Keyring(keyFileOf(path));
  const file = openFile(path, create);
  const db = new Kysely<Schema>({
    dialect: Object.assign(new SqliteDialect({ database: file }), { createDriver: () => new Driver(file) }),
  });
  const pragma = (setting: string) => sql.raw(`pragma ${setting}`).execute(db);
  return {
    kind: "sqlite",
    sql: db,
    types: { text: "text", integer: "integer", real: "real", bytes: "blob" },
    index: sqliteIndex(db),
    // There is only one writer at a time.
    lock: async () => true,
    stuckLocks: new Set(),
    keyring,
    // Past the queue for the connection. A write that is under way, here or elsewhere, shows that writing works.
    async ping() {
      for (const probe of INGEST_PROBES) {
        try {
          const statement = file.prepare(probe);
          if (statement.reader || !file.inTransaction) statement.run();
        } catch (error) {
          const outage = outageOf(error) ?? "io";
          if (outage !== "busy") throw new StoreUnavailableError(outage, error as Error);
        }
      }
    },
    distribute: async () => {},
    async tableNames(from) {
      try {
        const { rows } = await sql<{ name: string }>`select name from sqlite_schema where type = 'table'`.execute(from);
        return rows.map((row) => row.name);
      } catch (error) {
        if (error instanceof StoreUnavailableError) throw error;
        throw new StoreInputError(
          "invalid",
          `It is damaged, or is not a Tellwatch database (${(error as Error).message}).`,
        );
      }
    },
    async adopt() {
      await pragma("journal_mode = wal");
      await pragma("synchronous = full");
      await pragma("secure_delete = on");
      await pragma("cache_size = -8000");
      await pragma("wal_autocheckpoint = 4000");
      await pragma(`journal_size_limit = ${32 << 20}`);
    },
    async rewrite() {
      await sql`vacuum`.execute(db);
    },
    async emptyLog() {
      // It can be emptied only at a moment when nobody is reading it.
      for (let attempt = 0; attempt < 200; attempt++) {
        const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db);
        if (rows[0]?.busy === 0) return;
        await sleep(10);
      }
    },
  };
}

/** Copies page by page under SQLite's own locks, so the target changes all at once even while it is open elsewhere. */
export async function overwriteFile(from: string, to: string) {
  openFile(to, true).close();
  const source = new Sqlite(from, { fileMustExist: true });
  try {
    await source.backup(to);
  } catch (error) {
    throw new StoreInputError(
      "invalid",
      `${to} cannot be overwritten: ${(error as Error).message}. Move it away and try again.`,
    );
  } finally {
    source.close();
  }
}
