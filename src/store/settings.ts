import type { Json, JsonObject } from "../../core/model/index.js";
import type { Context } from "./context.js";
import type { Sql } from "./database/schema.js";
import { StoreInputError } from "./errors.js";
import { withLock } from "./locks.js";

// A project's settings are one JSON object, whose sections belong to others.

/** Those that the pipeline does not read. */
export type Section = "scoring" | "fromFile";

export const noSuchProject = (id: string) =>
  new StoreInputError("not-found", `There is no project ${JSON.stringify(id)}.`);

const projectRow = (db: Sql, id: string) =>
  db
    .selectFrom("projects")
    .select(["settings", "salt"])
    .where("id", "=", id)
    .where("deleting", "=", 0)
    .executeTakeFirst();

/** A project's settings as text, and its secret. */
export const readSettings = ({ db }: Context, project: string) => projectRow(db.sql, project);

export async function requireProject({ db }: Context, project: string): Promise<void> {
  if (!(await projectRow(db.sql, project))) throw noSuchProject(project);
}

async function storedSections(db: Sql, project: string): Promise<JsonObject> {
  const row = await projectRow(db, project);
  if (!row) throw noSuchProject(project);
  return JSON.parse(row.settings);
}

/** `replacements` is given what is stored, which no other change can alter until this one is done. */
export function replaceSections({ db }: Context, project: string, replacements: (stored: JsonObject) => object) {
  return withLock(db, "settings", project, async (trx) => {
    const stored = await storedSections(trx, project);
    const settings = JSON.stringify({ ...stored, ...replacements(stored) });
    await trx.updateTable("projects").set({ settings }).where("id", "=", project).execute();
  });
}

export async function getSection({ db }: Context, project: string, section: Section): Promise<Json | undefined> {
  return (await storedSections(db.sql, project))[section] ?? undefined;
}

/** Nothing is stored if `change` throws. */
export function changeSection(
  context: Context,
  project: string,
  section: Section,
  change: (stored: Json | undefined) => object,
): Promise<void> {
  return replaceSections(context, project, (stored) => ({ [section]: change(stored[section]) }));
}
