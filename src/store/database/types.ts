import type { ColumnDataType, Kysely, RawBuilder } from "kysely";
import type { Keyring } from "../secrets/keyring.js";

/** How long a write waits for others before the database counts as busy. */
export const LOCK_WAIT_MS = 10_000;

/** A connection pool, or a transaction on one, with the tables that `Tables` describes. */
export interface Database<Tables> {
  readonly kind: "sqlite" | "postgres";
  /** Its transactions take SQLite's write lock at once. Any string is a safe parameter, and integers come back as numbers. */
  readonly sql: Kysely<Tables>;
  /** Column types that mean the same in both databases. A flag is an integer, and JSON is text. */
  readonly types: Record<"text" | "integer" | "real" | "bytes", ColumnDataType | RawBuilder<unknown>>;
  /**
   * Waits until no other transaction, on any server, holds these parts of `name`, and holds them until this one ends.
   * False after `waitMs`, and the transaction must then be rolled back. With 0 it waits for ever, for rows too.
   */
  lock(transaction: Kysely<Tables>, name: string, waitMs: number, parts?: number[]): Promise<boolean>;
  /** The locks that were not to be had when these connections last asked. */
  readonly stuckLocks: Set<string>;
  readonly keyring: Keyring;
}

/** The same connections, for a folder that has tables of its own. */
export const withTables = <Tables>(db: Pick<Database<never>, "kind">) => db as Database<Tables>;

/** What backup, `migrate --to` and deletion need to know of a table. */
export interface TableInfo {
  name: string;
  /** The columns of its primary key. */
  key: readonly string[];
  /** It has a `project` column, and its rows go when the project does. */
  perProject?: boolean;
  /** It also has `trace_id` in its key: its rows go when the trace does, and Citus distributes it by that column. */
  perTrace?: boolean;
}
