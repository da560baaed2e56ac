import { isDeepStrictEqual } from "node:util";
import type { AnalysisSettings } from "../analysis/settings.js";
import { DEFAULT_PROJECT, type Store } from "../store/index.js";
import type { Settings } from "../store/settings.js";

/** The sections that a config file sets. */
export type FileSettings = Partial<Pick<Settings, "redaction" | "prices">> & { analysis: Partial<AnalysisSettings> };

/** A heading of the config file. */
export type FileSection = keyof AnalysisSettings | "redaction" | "prices";

/** What the config file set at the latest start of any server, and so will set again at the next. */
export async function sectionsFromFile(store: Store, project: string): Promise<FileSection[]> {
  return ((await store.getSection(project, "fromFile")) ?? []) as FileSection[];
}

/** Gives the default project the file's sections, and records which those are. */
export async function applyFileSettings(store: Store, settings: FileSettings | undefined): Promise<void> {
  const { analysis, ...others } = settings ?? {};
  if (settings) {
    const stored = await store.getSettings(DEFAULT_PROJECT);
    await store.updateSettings(DEFAULT_PROJECT, { ...others, analysis: { ...stored.analysis, ...analysis } });
  }
  const sections = Object.keys({ ...analysis, ...others });
  if (!isDeepStrictEqual(sections, await sectionsFromFile(store, DEFAULT_PROJECT))) {
    await store.changeSection(DEFAULT_PROJECT, "fromFile", () => sections);
  }
}
