import { sql } from "kysely";
import type { Database } from "./types.js";

type Type = keyof Database<never>["types"];
/** A `?` allows null. */
type Columns = Record<string, Type | `${Type}?`>;

/** Tied to no row type or list of tables, because a migration must stay as it is when later ones change those. */
export type TableDefinitions = Record<string, { key: Columns; rest?: Columns; isClustered?: boolean }>;

/** Each index is what follows `create index`. */
export async function createTables<Tables>(db: Database<Tables>, tables: TableDefinitions, indexes: readonly string[]) {
  for (const [name, { key, rest, isClustered }] of Object.entries(tables)) {
    let table = db.sql.schema.createTable(name);
    for (const [column, type] of Object.entries({ ...key, ...rest })) {
      const dataType = db.types[type.replace("?", "") as Type];
      table = table.addColumn(column, dataType, (rules) => (type.endsWith("?") ? rules : rules.notNull()));
    }
    // SQLite then keeps the rows in the key's own tree, and so each key once.
    if (isClustered && db.kind === "sqlite") table = table.modifyEnd(sql`without rowid`);
    await table.addPrimaryKeyConstraint(`${name}_key`, Object.keys(key) as never[]).execute();
  }
  for (const index of indexes) await sql.raw(`create index ${index}`).execute(db.sql);
}
