import { z } from "zod";
import type { Json, JsonObject } from "../../core/model/index.js";
import { ATTRIBUTE } from "../../core/model/index.js";
import type { Redactor } from "../../core/redaction/index.js";
import { pricesSchema } from "../analysis/cost.js";
import { analysisSettingsSchema } from "../analysis/settings.js";
import type { Fragment } from "../formats/fragment.js";
import {
  createFragmentRedactor,
  createPolicyRedactor,
  redactionPolicySchema,
  storedIdOf,
} from "../formats/redaction-policy.js";
import type { Context } from "./context.js";
import type { Sql } from "./database/schema.js";
import { StoreInputError } from "./errors.js";
import { withLock } from "./locks.js";

export const settingsSchema = z.object({
  redaction: redactionPolicySchema.prefault({}),
  analysis: analysisSettingsSchema.prefault({}),
  prices: pricesSchema.prefault({}),
  /** Traces that started longer ago than this are deleted. Null keeps them. */
  retentionDays: z.number().positive().nullable().default(null),
});

export type Settings = z.output<typeof settingsSchema>;
type SettingsChange = z.input<typeof settingsSchema>;

/** Settings that the store keeps for others without reading them. */
export type Section = "scoring" | "fromFile";

/** The keys under which a redaction policy sees each kind of id. */
const ID_KEYS = { user: ATTRIBUTE.userId, session: ATTRIBUTE.sessionId, score: "score.id" };

export interface LoadedProject {
  /** What this was compiled from. */
  source: string;
  settings: Settings;
  redactFragment(fragment: Fragment): Fragment;
  redact: Redactor;
  /** An id as it is stored, which differs if it holds personal data. */
  storedId(kind: keyof typeof ID_KEYS, id: string): string;
  /** Every way in which an id may have been stored: as it is, by this policy, or by the one that a project starts with. */
  spellingsOf(kind: keyof typeof ID_KEYS, id: string): string[];
}

export const noSuchProject = (id: string) =>
  new StoreInputError("not-found", `There is no project ${JSON.stringify(id)}.`);

const projectRow = (db: Sql, id: string) =>
  db
    .selectFrom("projects")
    .select(["settings", "salt"])
    .where("id", "=", id)
    .where("deleting", "=", 0)
    .executeTakeFirst();

export async function findProject({ db, projects }: Context, id: string): Promise<LoadedProject | undefined> {
  const row = await projectRow(db.sql, id);
  if (!row) {
    projects.delete(id);
    return undefined;
  }
  const source = row.salt + row.settings;
  if (projects.get(id)?.source !== source) {
    const settings = settingsSchema.parse(JSON.parse(row.settings));
    projects.set(id, {
      source,
      settings,
      redactFragment: createFragmentRedactor(settings.redaction, row.salt),
      redact: createPolicyRedactor(settings.redaction, row.salt),
      storedId: (kind, given) => storedIdOf(given, settings.redaction, row.salt, ID_KEYS[kind]),
      spellingsOf(kind, given) {
        const policies = [settings.redaction, redactionPolicySchema.parse({})];
        return [...new Set([given, ...policies.map((policy) => storedIdOf(given, policy, row.salt, ID_KEYS[kind]))])];
      },
    });
  }
  return projects.get(id);
}

export async function loadProject(context: Context, id: string): Promise<LoadedProject> {
  const project = await findProject(context, id);
  if (!project) throw noSuchProject(id);
  return project;
}

export async function getSettings(context: Context, project: string): Promise<Settings> {
  return structuredClone((await loadProject(context, project)).settings);
}

/** The project's policy, for text that is stored beside traces. */
export async function redactor(context: Context, project: string): Promise<Redactor> {
  return (await loadProject(context, project)).redact;
}

async function storedSections(db: Sql, project: string): Promise<JsonObject> {
  const row = await projectRow(db, project);
  if (!row) throw noSuchProject(project);
  return JSON.parse(row.settings);
}

/** `replacements` is given what is stored, which no other change can alter until this one is done. */
function replaceSections({ db }: Context, project: string, replacements: (stored: JsonObject) => object) {
  return withLock(db, "projects", async (trx) => {
    const stored = await storedSections(trx, project);
    const settings = JSON.stringify({ ...stored, ...replacements(stored) });
    await trx.updateTable("projects").set({ settings }).where("id", "=", project).execute();
  });
}

/** Replaces the sections that `change` holds. Stored traces stay as they are until `reanalyse`. */
export async function updateSettings(context: Context, project: string, change: SettingsChange): Promise<Settings> {
  const parsed = settingsSchema.strict().safeParse(change);
  if (!parsed.success)
    throw new StoreInputError("invalid", `The settings are not valid.\n${z.prettifyError(parsed.error)}`);
  const given = Object.entries(parsed.data).filter(([section]) => change[section as keyof Settings] !== undefined);
  await replaceSections(context, project, () => Object.fromEntries(given));
  return getSettings(context, project);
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
