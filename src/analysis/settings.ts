import { z } from "zod";
import { nearestHint } from "../formats/nearest.js";
import type { Detector } from "./detectors/detector.js";
import { DETECTORS } from "./detectors/index.js";
import { rulesSchema } from "./rule-settings.js";
import { SEVERITIES, type Severity } from "./summary.js";

/** All of a detector but its code, which a process may lack. */
export type DetectorInfo = Omit<Detector, "detect">;

const toolNames = z.array(z.string().trim().min(1).max(200)).max(1000).default([]);

/** `loop: off` and `loop: error` are short for `{ enabled: false }` and `{ severity: "error" }`. */
function expand(value: unknown): unknown {
  if (value === "off" || value === "on") return { enabled: value === "on" };
  if (typeof value === "boolean") return { enabled: value };
  return SEVERITIES.includes(value as Severity) ? { severity: value } : (value ?? {});
}

/** Any other key is one of the detector's own options. */
const detectorSchema = z.looseObject(
  {
    enabled: z.boolean().default(true),
    /** Replaces the severity of each of its findings. */
    severity: z.enum(SEVERITIES).optional(),
    ignoreTools: toolNames,
  },
  "must be on, off, a severity or a mapping of options",
);

/** Takes any detector and option, since settings outlive both. `detectorFaults` checks those where they are written. */
export const analysisSettingsSchema = z.strictObject({
  detectors: z.record(z.string(), z.preprocess(expand, detectorSchema)).default({}),
  rules: rulesSchema.default([]),
  /** Tools whose names do not say whether they only look or change something. */
  tools: z.strictObject({ read: toolNames, write: toolNames }).prefault({}),
});

export type AnalysisSettings = z.output<typeof analysisSettingsSchema>;
export type DetectorSettings = Partial<z.output<typeof detectorSchema>>;

export const COMMON_SETTINGS = Object.keys(detectorSchema.shape);
export const DEFAULT_SETTINGS: AnalysisSettings = analysisSettingsSchema.parse({});

export const catalogOf = (plugins: readonly DetectorInfo[] = []): DetectorInfo[] => [...DETECTORS, ...plugins];

/** A stored value that the detector no longer takes gives way to the default. */
export function optionValues({ options = {} }: DetectorInfo, settings: DetectorSettings = {}): Record<string, number> {
  const values: Record<string, number> = {};
  for (const [name, option] of Object.entries(options)) {
    const value = settings[name];
    values[name] = typeof value === "number" && value >= (option.min ?? value) ? value : option.default;
  }
  return values;
}

/** Every setting of every detector in the catalog, beside those given for any other. */
export function spelledOut(given: AnalysisSettings["detectors"], catalog: DetectorInfo[]) {
  const entries = catalog.map((detector) => {
    const own = { enabled: true, ignoreTools: [], ...given[detector.name] };
    return [detector.name, { ...own, ...optionValues(detector, own) }];
  });
  return { ...given, ...Object.fromEntries(entries) } as AnalysisSettings["detectors"];
}

/** Completes a sentence about a name that is not in the catalog. */
export function unknownDetector(name: string, catalog: DetectorInfo[]): string {
  const names = catalog.map((detector) => detector.name);
  return `is not a known detector${nearestHint(name, names)}`;
}

/** Unknown detectors and options, and values out of range. What is `stored` already is no fault of this change. */
export function detectorFaults(
  given: AnalysisSettings["detectors"],
  catalog: DetectorInfo[],
  stored: AnalysisSettings["detectors"] = {},
): { path: string[]; message: string }[] {
  return Object.entries(given).flatMap(([name, settings]) => {
    const detector = catalog.find((each) => each.name === name);
    if (!detector && !Object.hasOwn(stored, name)) return { path: [name], message: unknownDetector(name, catalog) };
    const options = new Map(Object.entries(detector?.options ?? {}));
    return Object.entries(settings).flatMap(([key, value]) => {
      if (COMMON_SETTINGS.includes(key) || JSON.stringify(value) === JSON.stringify(stored[name]?.[key])) return [];
      const { min = Number.NEGATIVE_INFINITY } = options.get(key) ?? {};
      const [issue] = z.number().min(min).optional().safeParse(value).error?.issues ?? [];
      const message = options.has(key) ? issue?.message.replace("Invalid input: ", "") : "is not a known setting";
      return message ? { path: [name, key], message } : [];
    });
  });
}
