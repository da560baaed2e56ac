import { randomBytes } from "node:crypto";
import { type Context, changeDerived } from "./context.js";
import { untyped } from "./database/rows.js";
import type { ProjectRow, Sql } from "./database/schema.js";
import { ALL_TABLES } from "./database/tables.js";
import type { TableInfo } from "./database/types.js";
import { StoreInputError } from "./errors.js";
import { noSuchProject } from "./settings.js";
import type { Project } from "./types.js";

export const DEFAULT_PROJECT = "default";

const projectOf = ({ id, name, created_at }: ProjectRow): Project => ({ id, name, createdAt: created_at });
const liveProjects = ({ db }: Context) => db.sql.selectFrom("projects").selectAll().where("deleting", "=", 0);

function checkedName(given: string): string {
  const name = given.trim();
  if (name.length > 0 && name.length <= 100) return name;
  throw new StoreInputError("invalid", "A project's name must have 1 to 100 characters.");
}

export async function listProjects(context: Context): Promise<Project[]> {
  return (await liveProjects(context).orderBy("created_at").orderBy("id").execute()).map(projectOf);
}

export async function getProject(context: Context, id: string): Promise<Project | undefined> {
  const row = await liveProjects(context).where("id", "=", id).executeTakeFirst();
  return row && projectOf(row);
}

export async function createProject(
  context: Context,
  { id, name = id }: { id: string; name?: string | undefined },
): Promise<Project> {
  if (!/^[a-z0-9][a-z0-9_-]{0,63}$/.test(id)) {
    const rule = "up to 64 lower-case letters, digits, - and _, and start with a letter or digit";
    throw new StoreInputError("invalid", `A project's id must have ${rule}.`);
  }
  const salt = randomBytes(16).toString("hex");
  const row: ProjectRow = { id, name: checkedName(name), created_at: context.now(), salt, settings: "{}", deleting: 0 };
  await changeDerived(context, id, async (trx) => {
    const insertion = trx
      .insertInto("projects")
      .values(row)
      .onConflict((conflict) => conflict.doNothing());
    if (!(await insertion.returning("id").executeTakeFirst())) {
      throw new StoreInputError("conflict", `There is already a project "${id}".`);
    }
    // A request that was let into an earlier project of this id may have stored a key or a role after it was deleted.
    await deleteRowsOf(trx, id, ALL_TABLES);
  });
  return projectOf(row);
}

/** Deletes what belongs to the project in these tables. */
export async function deleteRowsOf(trx: Sql, project: string, tables: readonly TableInfo[]): Promise<void> {
  for (const { name, perProject } of tables.toReversed()) {
    if (perProject) await untyped(trx).deleteFrom(name).where("project", "=", project).execute();
  }
}

export async function renameProject({ db }: Context, id: string, name: string): Promise<Project> {
  const row = await db.sql
    .updateTable("projects")
    .set({ name: checkedName(name) })
    .where("id", "=", id)
    .where("deleting", "=", 0)
    .returningAll()
    .executeTakeFirst();
  if (!row) throw noSuchProject(id);
  return projectOf(row);
}
