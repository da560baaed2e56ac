import { isDeepStrictEqual } from "node:util";
import type { Adoption, FileSettings, Pipeline } from "../pipeline/index.js";
import { DEFAULT_PROJECT } from "../store/index.js";

/** A heading of the config file. */
export type FileSection = keyof FileSettings;

/** What the config file set at the latest start of any server, and so will set again at the next. */
export async function sectionsFromFile(pipeline: Pipeline, project: string): Promise<FileSection[]> {
  return ((await pipeline.store.getSection(project, "fromFile")) ?? []) as FileSection[];
}

/** Gives the default project the file's sections, and records which those are. Returns what it did not follow. */
export async function applyFileSettings(pipeline: Pipeline, settings: FileSettings = {}, adoption: Adoption = {}) {
  const sections = Object.keys(settings);
  const withheld = sections.length > 0 ? await pipeline.adoptSettings(DEFAULT_PROJECT, settings, adoption) : undefined;
  if (!isDeepStrictEqual(sections, await sectionsFromFile(pipeline, DEFAULT_PROJECT))) {
    await pipeline.store.changeSection(DEFAULT_PROJECT, "fromFile", () => sections);
  }
  return withheld;
}
