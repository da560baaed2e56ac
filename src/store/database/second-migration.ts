import type { Dialect } from "./dialect.js";

export async function secondMigration(db: Dialect) {
  await db.sql.schema
    .alterTable("traces")
    .addColumn("open_tables", db.types.text, (column) => column.notNull().defaultTo(""))
    .execute();
}
