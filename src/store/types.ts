import type { Trace } from "../../core/model/index.js";
import type { Finding, Severity, Summary } from "../analysis/summary.js";

// Times are epoch milliseconds throughout.

export interface Project {
  id: string;
  name: string;
  createdAt: number;
}

export interface StoredFinding extends Finding {
  /** Someone marked it so: it counts towards no issue, rate, filter or health. */
  falseAlarm?: boolean;
}

export interface StoredSummary extends Summary {
  findings: StoredFinding[];
  /** The detectors could not read this trace, so its lack of findings says nothing. */
  analysisFailed?: boolean;
}

export interface StoredTrace {
  trace: Trace;
  summary: StoredSummary;
  /** Changes whenever the trace or its summary does. */
  revision: string;
}

export interface PageQuery {
  /** 50 unless given, and at most 1,000. */
  limit?: number | undefined;
  cursor?: string | undefined;
}

export interface TraceQuery extends PageQuery {
  /** The search line. */
  q?: string | undefined;
}

export interface TracePage {
  /** A search for a phrase may give a short or empty page that still has a cursor. */
  traces: StoredSummary[];
  nextCursor: string | null;
}

export interface Completions {
  /** The part of the line that a chosen `text` replaces. */
  range: { start: number; end: number };
  options: { text: string; description: string }[];
}

/** The runs that share a session id or a user id. */
export interface RunGroup {
  id: string;
  runs: number;
  errors: number;
  flagged: number;
  firstSeen: number;
  lastSeen: number;
  costUsd: number | null;
  inputTokens: number | null;
  outputTokens: number | null;
  worstHealth: number;
  agents: string[];
}

export interface GroupPage {
  groups: RunGroup[];
  nextCursor: string | null;
}

export interface TimeRange {
  from?: number | undefined;
  to?: number | undefined;
}

export const ISSUE_STATUSES = ["open", "resolved", "ignored"] as const;
export type IssueStatus = (typeof ISSUE_STATUSES)[number];

export interface Count {
  name: string;
  count: number;
}

export interface Issue {
  id: string;
  title: string;
  detector: string;
  severity: Severity;
  status: IssueStatus;
  /** When it last came back after being resolved, if it is still open since. */
  reopenedAt: number | null;
  /** Runs that have it, within the range asked for. */
  count: number;
  /** `count` over all settled runs in the same range. */
  share: number;
  firstSeen: number;
  lastSeen: number;
  /** Runs with the issue in equal steps: over the range, or without one over the last 14 days. */
  trend: { from: number; stepMs: number; counts: number[] };
  agents: Count[];
  models: Count[];
  versions: Count[];
}

export interface IssueQuery extends TimeRange {
  /** Every status unless given. */
  status?: IssueStatus | undefined;
  /** 200 unless given. Errors come first, then the issues with most runs. */
  limit?: number | undefined;
}

export interface IssueExample {
  summary: StoredSummary;
  spanId: string | null;
  /** Null for a thrown error. */
  finding: StoredFinding | null;
}

export interface IssueDetail {
  issue: Issue;
  /** The newest few. The search `issue:ID` lists all. */
  examples: IssueExample[];
}

export interface FalseAlarmMark {
  detector: string;
  spanId: string | null;
  /** Tells apart several findings of one detector on one span; without it they are all meant. */
  message?: string | undefined;
  falseAlarm: boolean;
}

export interface NewScore {
  /** Sending an id again replaces that score. */
  id?: string | undefined;
  traceId: string;
  spanId?: string | null | undefined;
  /** `note` unless given. */
  name?: string | undefined;
  /** Without one, the score is a note. */
  value?: number | null | undefined;
  comment?: string | null | undefined;
  /** Such as `api` (the default), `person`, `judge` or `evaluator`. */
  source?: string | undefined;
  author?: string | null | undefined;
}

export interface Score {
  id: string;
  traceId: string;
  spanId: string | null;
  name: string;
  value: number | null;
  comment: string | null;
  source: string;
  author: string | null;
  createdAt: number;
}

/** Figures over settled runs. For a model or a tool, all but `runs` and `flagged` are about its calls. */
export interface Figures {
  runs: number;
  /** Calls of this model or tool; model calls otherwise. */
  calls: number;
  errors: number;
  errorRate: number | null;
  /** Runs with an error or a warning among their findings. */
  flagged: number;
  findingRate: number | null;
  p50Ms: number | null;
  p95Ms: number | null;
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  costIsPartial: boolean;
  scores: { name: string; count: number; mean: number }[];
}

export const DIMENSIONS = ["agent", "model", "tool"] as const;
export type Dimension = (typeof DIMENSIONS)[number];

/**
 * A range is widened to whole hours, and past 48 days to whole UTC days. Without `from` it starts at the first run, and
 * without `to` it ends now.
 */
export interface OverviewQuery extends TimeRange {
  /** Also gives the ten busiest of this dimension a series each. */
  by?: Dimension | undefined;
  /** The most points that a series may have: 96 unless given. */
  points?: number | undefined;
}

export interface Point extends Figures {
  time: number;
}

export interface Breakdown extends Figures {
  name: string;
  series?: Point[];
}

export interface Overview {
  from: number;
  to: number;
  stepMs: number;
  /** Whether the project has any trace at all, in or out of the range. */
  hasTraces: boolean;
  total: Figures;
  series: Point[];
  /** Each holds the 50 busiest. */
  agents: Breakdown[];
  models: Breakdown[];
  tools: Breakdown[];
}

export interface WindowQuery {
  from: number;
  to: number;
  agent?: string | undefined;
}

/** Exact figures over the settled runs that ended in a window, leaving out demo runs and experiments. */
export interface WindowFigures {
  runs: number;
  errors: number;
  flagged: number;
  p95Ms: number | null;
  costUsd: number;
}

export type EventType = "trace-settled" | "issue-new" | "issue-reopened";

export type EventReader = "scoring" | "alerts";

export interface StoreEvent {
  /** A project's events become visible in this order, on every server. */
  seq: number;
  type: EventType;
  traceId: string;
  issueId: string | null;
  time: number;
}

export interface EventQuery {
  after?: number | undefined;
  types?: EventType[] | undefined;
  limit?: number | undefined;
}
