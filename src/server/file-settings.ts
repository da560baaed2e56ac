import { isDeepStrictEqual } from "node:util";
import type { AnalysisSettings } from "../analysis/settings.js";
import type { Pipeline } from "../pipeline/index.js";
import type { Settings } from "../pipeline/settings.js";
import { DEFAULT_PROJECT } from "../store/index.js";

/** The sections that a config file sets. */
export type FileSettings = Partial<Pick<Settings, "redaction" | "prices">> & { analysis: Partial<AnalysisSettings> };

/** A heading of the config file. */
export type FileSection = keyof AnalysisSettings | "redaction" | "prices";

/** What the config file set at the latest start of any server, and so will set again at the next. */
export async function sectionsFromFile(pipeline: Pipeline, project: string): Promise<FileSection[]> {
  return ((await pipeline.store.getSection(project, "fromFile")) ?? []) as FileSection[];
}

/** Gives the default project the file's sections, and records which those are. */
export async function applyFileSettings(pipeline: Pipeline, settings: FileSettings | undefined): Promise<void> {
  const { analysis, ...others } = settings ?? {};
  if (settings) {
    const stored = await pipeline.getSettings(DEFAULT_PROJECT);
    await pipeline.updateSettings(DEFAULT_PROJECT, { ...others, analysis: { ...stored.analysis, ...analysis } });
  }
  const sections = Object.keys({ ...analysis, ...others });
  if (!isDeepStrictEqual(sections, await sectionsFromFile(pipeline, DEFAULT_PROJECT))) {
    await pipeline.store.changeSection(DEFAULT_PROJECT, "fromFile", () => sections);
  }
}
