import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { isJsonObject, type Json, type JsonObject, valueAt } from "../../core/model/index.js";
import { pricesSchema } from "../analysis/cost.js";
import { analysisSettingsSchema, catalogOf, type DetectorInfo, spelledOut } from "../analysis/settings.js";
import { redactionPolicySchema } from "./redact.js";

export const settingsSchema = z.object({
  redaction: redactionPolicySchema.prefault({}),
  analysis: analysisSettingsSchema.prefault({}),
  prices: pricesSchema.prefault({}),
  /** Traces that started longer ago than this are deleted. Null keeps them. */
  retentionDays: z.number().positive().nullable().default(null),
});

export type Settings = z.output<typeof settingsSchema>;

function differences(value: Json | undefined, usual: unknown): Json | undefined {
  if (isDeepStrictEqual(value, usual)) return undefined;
  if (!isJsonObject(value) || !isJsonObject(usual)) return value;
  const members = Object.entries(value)
    .map(([key, member]) => [key, differences(member, Object.hasOwn(usual, key) ? usual[key] : undefined)])
    .filter(([, member]) => member !== undefined);
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

/**
 * A project's settings as they are stored: only what differs from the defaults, so that a default which changes
 * reaches every project that never chose. Unknown sections, detectors and options stay.
 */
export function withoutDefaults(sections: JsonObject, plugins: readonly DetectorInfo[] = []): JsonObject {
  const named = Object.keys(valueAt(sections, "analysis", "detectors") ?? {}).map((name) => [name, {}]);
  const usual = settingsSchema.parse({ analysis: { detectors: Object.fromEntries(named) } });
  usual.analysis.detectors = spelledOut(usual.analysis.detectors, catalogOf(plugins));
  const chosen = (differences(sections, usual) ?? {}) as JsonObject;
  const { analysis } = chosen;
  if (isJsonObject(analysis) && Array.isArray(analysis.rules))
    analysis.rules = analysis.rules.map((rule) => differences(rule, { severity: "error" }) ?? rule);
  return chosen;
}
