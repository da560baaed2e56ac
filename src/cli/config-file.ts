import { readFileSync } from "node:fs";
import { z } from "zod";
import { type Prices, pricesSchema } from "../analysis/cost.js";
import { type AnalysisSettings, analysisSettingsSchema } from "../analysis/settings.js";
import { LocatedYaml, ProblemsError } from "../formats/located-yaml.js";
import { type RedactionPolicy, redactionPolicySchema } from "../pipeline/redact.js";
import { configPath } from "./config-path.js";

const SECTIONS = ["detectors", "rules", "tools", "redaction", "prices"] as const;

export interface Config {
  /** Absent when there is no file, and all else is the default. */
  path?: string;
  settings: AnalysisSettings;
  redaction: RedactionPolicy;
  prices: Prices;
  /** The sections that the file has, for callers who keep settings of their own for the rest. */
  declared: (typeof SECTIONS)[number][];
}

/** A heading with nothing under it, as when its lines are commented out, is no section. */
function withoutEmptySections(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, section]) => section !== null));
}

const configSchema = z.preprocess(
  withoutEmptySections,
  analysisSettingsSchema.extend({ redaction: redactionPolicySchema.prefault({}), prices: pricesSchema.default({}) }),
);

/** Reads the given file, or `tellwatch.yaml` in the current folder if there is one. Names the line of each mistake. */
export function loadConfig(given?: string): Config {
  const path = configPath(given);
  const document = new LocatedYaml(path ?? "", path === undefined ? "" : read(path));
  const config = document.check(configSchema);
  if (!config) throw new ProblemsError(document.problems);
  const { redaction, prices, ...settings } = config;
  const declared = SECTIONS.filter((section) => Object(document.value)[section] != null);
  return { ...(path !== undefined && { path }), settings, redaction, prices, declared };
}

function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    throw new Error(`cannot read the config file ${path}: ${(error as Error).message}`, { cause: error });
  }
}
