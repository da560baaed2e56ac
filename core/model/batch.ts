import type { Json } from "./json.js";
import type { RedactionMode, Span, TraceHeader } from "./trace.js";

export const BATCH_PATH = "/api/v1/batches";
export const SCORES_PATH = "/api/v1/scores";
export const BATCH_VERSION = 1;

/**
 * The body of `POST /api/v1/batches`. In every `input` and `output`, `{ "$": n }` stands for `shared[n]`, and a key
 * that is all dollar signs has one more than it really has. A shared value may refer only to earlier shared strings.
 */
export interface Batch {
  version: typeof BATCH_VERSION;
  shared: Json[];
  traces: {
    id: string;
    /** How the sender masked these payloads. */
    redaction?: RedactionMode;
    header?: Omit<TraceHeader, "id" | "redaction">;
    /** A member that is null or empty may be left out. */
    spans: Partial<Omit<Span, "traceId">>[];
  }[];
}

export interface Score {
  /** Makes a repeated request harmless. */
  id: string;
  traceId: string;
  spanId?: string;
  name: string;
  value: number;
  comment?: string;
}

export const REFERENCE_KEY = "$";

export function isAllDollars(key: string): boolean {
  return key.startsWith(REFERENCE_KEY) && /^\$+$/.test(key);
}

/** What the payloads of one batch may weigh with their references written out. */
export const MAX_BATCH_WEIGHT = 64 * 1024 * 1024;
export const WEIGHT_PER_VALUE = 8;

/** Close to the length of the value as JSON, and much quicker to find. */
export function weightOf(value: Json): number {
  if (typeof value === "string") return WEIGHT_PER_VALUE + value.length;
  let weight = WEIGHT_PER_VALUE;
  if (Array.isArray(value)) for (const item of value) weight += weightOf(item);
  else if (typeof value === "object") for (const key in value) weight += key.length + weightOf(value[key] ?? null);
  return weight;
}
