import { z } from "zod";
import { ATTRIBUTE } from "../../core/model/index.js";
import type { Redactor } from "../../core/redaction/index.js";
import { pricesSchema } from "../analysis/cost.js";
import { analysisSettingsSchema } from "../analysis/settings.js";
import type { Fragment } from "../formats/fragment.js";
import { StoreInputError } from "../store/errors.js";
import type { Store } from "../store/index.js";
import { noSuchProject } from "../store/settings.js";
import { createFragmentRedactor, createPolicyRedactor, redactionPolicySchema, storedIdOf } from "./redact.js";

/** Compiled settings by project. They are checked against the database on every use. */
export interface Projects {
  store: Store;
  projects: Map<string, LoadedProject>;
}

export const settingsSchema = z.object({
  redaction: redactionPolicySchema.prefault({}),
  analysis: analysisSettingsSchema.prefault({}),
  prices: pricesSchema.prefault({}),
  /** Traces that started longer ago than this are deleted. Null keeps them. */
  retentionDays: z.number().positive().nullable().default(null),
});

export type Settings = z.output<typeof settingsSchema>;
type SettingsChange = z.input<typeof settingsSchema>;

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

export async function findProject({ store, projects }: Projects, id: string): Promise<LoadedProject | undefined> {
  const row = await store.readSettings(id);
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

export async function loadProject(context: Projects, id: string): Promise<LoadedProject> {
  const project = await findProject(context, id);
  if (!project) throw noSuchProject(id);
  return project;
}

export async function getSettings(context: Projects, project: string): Promise<Settings> {
  return structuredClone((await loadProject(context, project)).settings);
}

/** The project's policy, for text that is stored beside traces. */
export async function redactor(context: Projects, project: string): Promise<Redactor> {
  return (await loadProject(context, project)).redact;
}

/** Replaces the sections that `change` holds. Stored traces stay as they are until `reanalyse`. */
export async function updateSettings(context: Projects, project: string, change: SettingsChange): Promise<Settings> {
  const parsed = settingsSchema.strict().safeParse(change);
  if (!parsed.success)
    throw new StoreInputError("invalid", `The settings are not valid.\n${z.prettifyError(parsed.error)}`);
  const given = Object.entries(parsed.data).filter(([section]) => change[section as keyof Settings] !== undefined);
  await context.store.replaceSections(project, () => Object.fromEntries(given));
  return getSettings(context, project);
}
