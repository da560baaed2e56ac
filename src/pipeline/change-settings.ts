import { z } from "zod";
import type { JsonObject } from "../../core/model/index.js";
import type { Detector } from "../analysis/detectors/detector.js";
import { type AnalysisSettings, COMMON_SETTINGS, catalogOf, detectorFaults } from "../analysis/settings.js";
import { StoreInputError } from "../store/errors.js";
import { getSettings, loadProject, type Projects } from "./settings.js";
import { type Settings, settingsSchema, withoutDefaults } from "./stored-settings.js";

type SettingsChange = z.input<typeof settingsSchema>;

/** The sections that a config file sets. */
export type FileSettings = Partial<Pick<Settings, "redaction" | "prices"> & AnalysisSettings>;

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
