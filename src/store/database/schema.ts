import type { Kysely } from "kysely";
import type { Severity } from "../../analysis/summary.js";
import type { EventType, IssueStatus } from "../types.js";
import type { TableInfo } from "./types.js";

type Flag = 0 | 1;

export interface TraceKey {
  project: string;
  trace_id: string;
}

export interface ProjectRow {
  id: string;
  name: string;
  created_at: number;
  /** Keys the masks of user and session ids. */
  salt: string;
  settings: string;
  deleting: Flag;
}

/** What has arrived of a trace, and its place in the queue for analysis. */
export interface TraceRow extends TraceKey {
  created_at: number;
  received_at: number;
  /** Grows with everything that calls for another analysis. */
  revision: number;
  /** At least the number of distinct spans: repeats count until they are merged. */
  span_count: number;
  /** The size of its chunks before compression. */
  bytes: number;
  exclusive: Flag;
  complete: Flag;
  /** The surest sign so far that the run is over: 1 for an ended root span, 2 for an ended header. */
  ended: number;
  /** When it is next to be analysed; while it is claimed, when the claim lapses. */
  due_at: number | null;
  /** Claims since the last analysis that finished. */
  attempts: number;
  analysed_at: number;
  analysed_revision: number;
  analysed_bytes: number;
  /** Its `trace-settled` event has been recorded. */
  announced: Flag;
  /** The ids of the tables of shared values that a later chunk may continue, with spaces between them. */
  open_tables: string;
}

/** A page of one stored fragment. The fragment's pages share `seq`. */
export interface ChunkRow extends TraceKey {
  seq: number;
  first_span: number;
  bytes: number;
  /** A short hash of each span's id, to count distinct spans without reading them. */
  span_keys: Buffer;
  body: Buffer;
}

export type Chunk = Pick<ChunkRow, "first_span" | "bytes" | "span_keys" | "body">;

export interface SummaryRow extends TraceKey {
  start_time: number;
  /** Set for the settled runs of real use: those that alerts and an agent's history count. */
  end_time: number | null;
  agent: string;
  failed: Flag;
  flagged: Flag;
  latency_ms: number | null;
  cost_usd: number | null;
  tokens: number | null;
  span_count: number;
  health: number;
  summary: string;
  facts: string;
}

export interface ScoreRow extends TraceKey {
  id: string;
  span_id: string | null;
  name: string;
  value: number | null;
  comment: string | null;
  source: string;
  author: string | null;
  created_at: number;
}

export interface GroupRow {
  project: string;
  key: string;
  kind: string;
  first_seen: number;
  last_seen: number;
  counters: string;
}

export interface IssueRow {
  project: string;
  id: string;
  title: string;
  detector: string;
  severity: Severity;
  status: IssueStatus;
  changed_at: number;
  reopened_at: number | null;
}

export interface EventRow extends TraceKey {
  seq: number;
  type: EventType;
  issue_id: string | null;
  time: number;
}

export interface Schema {
  schema_versions: { part: string; version: number };
  store_state: { name: "last_event" | "purge_at"; value: number };
  projects: ProjectRow;
  traces: TraceRow;
  chunks: ChunkRow;
  summaries: SummaryRow;
  group_members: TraceKey & { key: string; start_time: number };
  scores: ScoreRow;
  false_alarms: TraceKey & { finding: string };
  run_groups: GroupRow;
  rollups: { project: string; key: string; counters: string; latencies: string };
  issues: IssueRow;
  events: EventRow;
}

export type Sql = Kysely<Schema>;

const perTrace = (name: string, ...key: string[]) => ({
  name,
  key: ["project", "trace_id", ...key],
  perProject: true,
  perTrace: true,
});

/** The word index is not among them: each dialect has its own, which is built again from these. */
export const CORE_TABLES: readonly TableInfo[] = [
  { name: "schema_versions", key: ["part"] },
  { name: "store_state", key: ["name"] },
  { name: "projects", key: ["id"] },
  perTrace("traces"),
  perTrace("chunks", "seq", "first_span"),
  perTrace("summaries"),
  perTrace("group_members", "key"),
  perTrace("scores", "id"),
  perTrace("false_alarms", "finding"),
  { name: "run_groups", key: ["project", "key"], perProject: true },
  { name: "rollups", key: ["project", "key"], perProject: true },
  { name: "issues", key: ["project", "id"], perProject: true },
  { name: "events", key: ["seq"], perProject: true },
];
