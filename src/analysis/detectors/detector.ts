import type { Json, Span } from "../../../core/model/index.js";
import type { Severity } from "../summary.js";
import type { Run } from "./run.js";

export interface Observation {
  severity: Severity;
  span: Span | undefined;
  /** One sentence that a person can act on. */
  message: string;
  /** The same for every finding of one issue. It holds no id or number. */
  title: string;
  /** The tool that it concerns, for `ignoreTools`. */
  tool?: string | undefined;
  evidence: Record<string, Json | object | undefined>;
}

export interface Option {
  description: string;
  default: number;
  min: number;
}

export interface Detector<Name extends string = string> {
  name: string;
  description: string;
  /** It reads what the agent or the user says, and knows only English. */
  english: boolean;
  /** It looks for something missing, which a later step may still bring. */
  waitsForEnd: boolean;
  options?: Record<Name, Option>;
  detect(run: Run, options: Record<Name, number>): Iterable<Observation>;
}

/** Only gives `detect` the names of the options. */
export function detector<Name extends string = never>(definition: Detector<Name>): Detector {
  return definition;
}
