import { z } from "zod";
import { ATTRIBUTE, type JsonObject } from "../../core/model/index.js";
import type { Redactor } from "../../core/redaction/index.js";
import type { Detector } from "../analysis/detectors/detector.js";
import {
  type AnalysisSettings,
  COMMON_SETTINGS,
  catalogOf,
  type DetectorInfo,
  detectorFaults,
  spelledOut,
} from "../analysis/settings.js";
import { StoreInputError } from "../store/errors.js";
import type { Store } from "../store/index.js";
import { noSuchProject } from "../store/settings.js";
import {
  createFragmentRedactor,
  createPolicyRedactor,
  type FragmentRedactor,
  redactionPolicySchema,
  storedIdOf,
} from "./redact.js";
import { type Settings, settingsSchema, withoutDefaults } from "./stored-settings.js";

export type { Settings };

/** Compiled settings by project. They are checked against the database on every use. */
export interface Projects {
  store: Store;
  plugins: Detector[];
  projects: Map<string, LoadedProject>;
}

type SettingsChange = z.input<typeof settingsSchema>;

/** The sections that a config file sets. */
export type FileSettings = Partial<Pick<Settings, "redaction" | "prices"> & AnalysisSettings>;

const NOT_LOADED = "A team's own detector, whose plugin is not loaded here. Its findings stay until it is turned off.";

/** The keys under which a redaction policy sees each kind of id. */
const ID_KEYS = { user: ATTRIBUTE.userId, session: ATTRIBUTE.sessionId, score: "score.id" };

export interface LoadedProject {
  /** What this was compiled from. */
  source: string;
  settings: Settings;
  plugins: Detector[];
  /** The names of the plugins' detectors that have found something or failed in this project, in any process. */
  finders: string[];
  /** Those of them that this process lacks. */
  absent: string[];
  /** What speaks for those, by trace id. */
  standIns?: Map<string, Detector[]>;
  /** The built-in detectors, the plugins' and the absent ones. */
  catalog: DetectorInfo[];
  redactFragment: FragmentRedactor;
  redact: Redactor;
  /** An id as it is stored, which differs if it holds personal data. */
  storedId(kind: keyof typeof ID_KEYS, id: string): string;
  /** Every way in which an id may have been stored: as it is, by this policy, or by the one that a project starts with. */
  spellingsOf(kind: keyof typeof ID_KEYS, id: string): string[];
}

export async function findProject(
  { store, plugins, projects }: Projects,
  id: string,
): Promise<LoadedProject | undefined> {
  const row = await store.readSettings(id);
  if (!row) {
    projects.delete(id);
    return undefined;
  }
  const source = row.salt + row.settings;
  if (projects.get(id)?.source !== source) {
    const sections = JSON.parse(row.settings);
    const settings = settingsSchema.parse(sections);
    const finders: string[] = sections.finders ?? [];
    const absent = finders.filter((name) => !catalogOf(plugins).some((detector) => detector.name === name));
    const catalog = catalogOf([...plugins, ...absent.map((name) => ({ name, description: NOT_LOADED }))]);
    settings.analysis.detectors = spelledOut(settings.analysis.detectors, catalog);
    projects.set(id, {
      ...{ source, settings, plugins, finders, absent, catalog },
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

export async function detectorCatalog(context: Projects, project: string): Promise<DetectorInfo[]> {
  return (await loadProject(context, project)).catalog;
}

/** What a change must keep to. It may name the detectors and options that the project has, and no others. */
export async function changeSchema(context: Projects, project: string): Promise<z.ZodType<Settings>> {
  const { catalog, settings } = await loadProject(context, project);
  return settingsSchema.strict().superRefine(({ analysis }, check) => {
    for (const { path, message } of detectorFaults(analysis.detectors, catalog, settings.analysis.detectors))
      check.addIssue({ code: "custom", path: ["analysis", "detectors", ...path], message });
  });
}

/** `given`, and what is stored of the detectors and options that this process lacks, since another may have them. */
function keepingUnknown(given: AnalysisSettings["detectors"], stored: typeof given, plugins: Detector[]) {
  const entries = Object.entries(stored).map(([name, settings]) => {
    const detector = catalogOf(plugins).find((each) => each.name === name);
    if (!detector && !Object.hasOwn(given, name)) return [name, settings];
    const known = [...COMMON_SETTINGS, ...Object.keys(detector?.options ?? {})];
    const unknown = Object.entries(settings).filter(([key]) => !known.includes(key));
    return [name, { ...Object.fromEntries(unknown), ...given[name] }];
  });
  return { ...given, ...Object.fromEntries(entries) };
}

/** Replaces these sections, which have been checked, and keeps the others. */
export function adoptSettings(
  { store, plugins }: Projects,
  project: string,
  { detectors, rules, tools, ...others }: FileSettings & Partial<Pick<Settings, "retentionDays">>,
): Promise<void> {
  return store.replaceSections(project, (sections) => {
    const { analysis: stored, ...rest } = settingsSchema.parse(sections);
    const analysis = {
      detectors: keepingUnknown(detectors ?? stored.detectors, stored.detectors, plugins),
      rules: rules ?? stored.rules,
      tools: tools ?? stored.tools,
    };
    const whole = { ...rest, ...others, analysis } as JsonObject;
    const chosen = withoutDefaults(whole, plugins);
    // A section that is all defaults is undefined, which removes it.
    return Object.fromEntries(Object.keys(whole).map((section) => [section, chosen[section]]));
  });
}

/** Replaces the sections that `change` holds. Stored traces stay as they are until `reanalyse`. */
export async function updateSettings(context: Projects, project: string, change: SettingsChange): Promise<Settings> {
  const parsed = (await changeSchema(context, project)).safeParse(change);
  if (!parsed.success)
    throw new StoreInputError("invalid", `The settings are not valid.\n${z.prettifyError(parsed.error)}`);
  const given = Object.entries(parsed.data).filter(([section]) => change[section as keyof Settings] !== undefined);
  const { analysis, ...others }: Partial<Settings> = Object.fromEntries(given);
  await adoptSettings(context, project, { ...others, ...analysis });
  return getSettings(context, project);
}
