import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type Prices, pricesSchema } from "../analysis/cost.js";
import type { Detector } from "../analysis/detectors/detector.js";
import { type AnalysisSettings, analysisSettingsSchema, catalogOf, detectorFaults } from "../analysis/settings.js";
import { LocatedYaml } from "../formats/located-yaml.js";
import { ProblemsError, pathText } from "../formats/problems.js";
import type { FileSettings } from "../pipeline/change-settings.js";
import { addPlugin } from "../pipeline/plugins.js";
import { type RedactionPolicy, redactionPolicySchema } from "../pipeline/redact.js";
import { findModule } from "../pipeline/user-module.js";
import { configPath } from "./config-path.js";
import { terminalLine } from "./terminal.js";

const SECTIONS = ["detectors", "rules", "tools", "redaction", "prices"] as const;
const OFF = { enabled: false, ignoreTools: [] };

export interface Config {
  /** Absent when there is no file, and all else is the default. */
  path?: string;
  settings: AnalysisSettings;
  redaction: RedactionPolicy;
  prices: Prices;
  /** The sections that the file has, for callers who keep settings of their own for the rest. */
  declared: FileSettings;
  plugins: Detector[];
  /** The absolute paths of the modules that those came from. */
  pluginFiles: string[];
}

/** A heading with nothing under it, as when its lines are commented out, is no section. */
function withoutEmptySections(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, section]) => section !== null));
}

const configSchema = z.preprocess(
  withoutEmptySections,
  analysisSettingsSchema.extend({
    redaction: redactionPolicySchema.prefault({}),
    prices: pricesSchema.default({}),
    plugins: z.array(z.string().trim().min(1), "must be a list of files or packages").default([]),
  }),
);

function parse(given: string | undefined) {
  const path = configPath(given);
  const document = new LocatedYaml(path ?? "", path === undefined ? "" : read(path));
  const sections = document.check(configSchema);
  if (!sections) throw new ProblemsError(document.problems);
  return { path, document, sections };
}

/** For a command that analyses nothing, and so has no need to run a plugin's code. */
export const loadRedaction = (given?: string): RedactionPolicy => parse(given).sections.redaction;

/** Reads the given file, or `tellwatch.yaml` in the current folder, with its plugins. Names the line of each mistake. */
export async function loadConfig(given?: string): Promise<Config> {
  const { path, document, sections } = parse(given);
  const { redaction, prices, plugins: references, ...settings } = sections;
  const { problems } = document;
  const pluginFiles: string[] = [];
  let plugins: Detector[] = [];
  for (const [index, reference] of references.entries()) {
    try {
      const file = await findModule(reference, document.file);
      plugins = await addPlugin(plugins, file);
      pluginFiles.push(file);
    } catch (error) {
      problems.push({ place: document.placeOf(["plugins", index]), message: (error as Error).message });
    }
  }
  // The detectors of a plugin that failed would all be unknown.
  if (problems.length > 0) throw new ProblemsError(problems);
  for (const { path: keys, message } of detectorFaults(settings.detectors, catalogOf(plugins))) {
    const at = ["detectors", ...keys];
    const problem = {
      place: document.placeOf(at),
      message: `${pathText(at)}${message.startsWith("is ") ? "" : ":"} ${message}`,
    };
    // A file may turn off a detector that only another version has, or one whose plugin is gone.
    const isOff = keys.length === 1 && isDeepStrictEqual(settings.detectors[keys[0] ?? ""], OFF);
    if (isOff) console.error(terminalLine(`notice: ${problem.place}: ${problem.message}`));
    else problems.push(problem);
  }
  if (problems.length > 0) throw new ProblemsError(problems);
  const written = SECTIONS.filter((section) => Object(document.value)[section] != null);
  const declared: FileSettings = Object.fromEntries(written.map((section) => [section, sections[section]]));
  // A default that stands in for a key must not be taken for a wish to change what is stored.
  const isWritten = ([key]: [string, unknown]) => Object(document.value).redaction[key] != null;
  if (declared.redaction) declared.redaction = Object.fromEntries(Object.entries(redaction).filter(isWritten));
  return { ...(path !== undefined && { path }), settings, redaction, prices, declared, plugins, pluginFiles };
}

function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new Error(`cannot read the config file ${path}: ${(error as Error).message}`, { cause: error });
  }
}
