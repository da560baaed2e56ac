import type { Kysely } from "kysely";
import type { Schema, TraceKey } from "../database/schema.js";
import type { Database, TableInfo } from "../database/types.js";
import type { Channel, Delivery } from "./types.js";

export interface MonitoringTables extends Pick<Schema, "projects" | "summaries" | "issues" | "event_positions"> {
  /** The queue of online evaluations. A row goes when its score is stored, and stays for a while if it fails. */
  evaluations: TraceKey & {
    evaluator: string;
    judged: 0 | 1;
    /** While it is claimed, when the claim lapses. Null once it has failed for good. */
    due_at: number | null;
    attempts: number;
    error: string | null;
    /** When it was queued, or when it last failed. */
    changed_at: number;
  };
  /** `day` counts days since 1970, in UTC. */
  judge_usage: { project: string; day: number; calls: number; cost_usd: number; skipped: number };
  /** `url` and `secret` are sealed. */
  alert_channels: Channel & { project: string; created_at: number };
  alert_rules: { project: string; id: string; rule: string; created_at: number };
  alert_incidents: {
    project: string;
    id: string;
    rule_id: string;
    rule_name: string;
    cause: string;
    issue_id: string | null;
    opened_at: number;
    firing: 0 | 1;
    /** Since when its figure has been back within the threshold. */
    calm_since: number | null;
    resolved_at: number | null;
  };
  alert_deliveries: Pick<Delivery, "id" | "event" | "status" | "attempts" | "error"> & {
    project: string;
    incident_id: string;
    channel_id: string;
    channel_name: string;
    attempted_at: number | null;
    /** While it is claimed, when the claim lapses. Null unless it is pending. */
    due_at: number | null;
  };
}

export type MonitoringDatabase = Database<MonitoringTables>;
export type MonitoringSql = Kysely<MonitoringTables>;

export const MONITORING_TABLES: TableInfo[] = [
  { name: "evaluations", key: ["project", "trace_id", "evaluator"], perProject: true, perTrace: true },
  { name: "judge_usage", key: ["project", "day"], perProject: true },
  { name: "alert_channels", key: ["project", "id"], perProject: true },
  { name: "alert_rules", key: ["project", "id"], perProject: true },
  { name: "alert_incidents", key: ["project", "id"], perProject: true },
  { name: "alert_deliveries", key: ["project", "id"], perProject: true },
];
