// The contract of every detector, built in or a team's own. `tellwatch` exports it, so it imports types alone.
import type { Call, Conversation, ModelStep, Reply, Step } from "../../../core/conversation/index.js";
import type { Json, Span, Trace } from "../../../core/model/index.js";
import type { EarlierRuns, Rule } from "../../../core/rules/index.js";
import type { History } from "../history.js";
import type { Effect } from "../language/tools.js";
import type { ProvenanceOptions } from "../provenance/types.js";
import type { Severity, Summary, Waiting } from "../summary.js";

/** All that a detector knows of one run. It is read-only at every depth. */
export interface DetectorContext {
  readonly trace: Readonly<Trace>;
  /** One for each span, in the trace's order. */
  readonly steps: readonly Step[];
  readonly modelSteps: readonly ModelStep[];
  /** This run's tool calls and retrievals, in order. */
  readonly calls: readonly Call[];
  /** The same, with those of earlier runs that its history shows. */
  readonly allCalls: readonly Call[];
  readonly replies: readonly Reply[];
  /** The run has ended or gone quiet. */
  readonly settled: boolean;
  /** The run went quiet without ending. */
  readonly abandoned: boolean;
  /** The run has stopped for a person, so its last calls and its answer are still to come. */
  readonly waiting: Readonly<Waiting> | undefined;
  readonly measures: Readonly<Pick<Summary, keyof History>>;
  /** The same measures over the agent's earlier runs. Empty where there is no database. */
  readonly history: Readonly<History>;
  /** On a server: recent runs of the same session, oldest first, if they used a tool with which this one writes. */
  readonly earlierRuns: readonly Conversation[];
  readonly rules: readonly Rule[];
  /** On a server: the session's earlier runs, if a rule about one of this run's calls looks back. */
  readonly session: Readonly<EarlierRuns> | undefined;
  /** What a test says the agent was given, beside what the trace holds. */
  readonly given: Readonly<ProvenanceOptions>;
  /** By the `tools` setting, or else by the tool's read-only hint, name and description. */
  effectOf(tool: string): Effect;
  isLookup(call: Call): boolean;
  isWrite(call: Call): boolean;
}

/** What a detector yields. With the detector's name and the team's settings, it becomes a finding. */
export interface Observation {
  severity: Severity;
  /** One sentence that a person can act on. */
  message: string;
  /** Absent when it is about the run as a whole. */
  span?: Span | undefined;
  /** The same for every finding of one issue. Defaults to the message without its ids, numbers and quoted values. */
  title?: string | undefined;
  /** The tool that it concerns, for `ignoreTools`. */
  tool?: string | undefined;
  evidence?: Record<string, Json | object | undefined> | undefined;
}

/** What a detector yields where it could not judge, so that its lack of findings does not pass for a clean run. */
export interface Abstention {
  /** Completes "… could not check this run:". */
  unchecked: string;
}

export interface DetectorOption {
  description: string;
  default: number;
  min?: number;
}

export interface Detector<Option extends string = string> {
  /** In kebab case. */
  name: string;
  description: string;
  /** It looks for something missing, which a later step may still bring. */
  waitsForEnd?: boolean;
  options?: Record<Option, DetectorOption>;
  /** A pure function, since it runs again whenever a late span arrives. */
  detect(run: DetectorContext, options: Record<Option, number>): Iterable<Observation | Abstention>;
}

/** Gives `detect` its types. The definition is checked where it is loaded. */
export function defineDetector<Option extends string = never>(definition: Detector<Option>): Detector {
  return definition;
}
