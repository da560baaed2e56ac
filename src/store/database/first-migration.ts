import { randomBytes } from "node:crypto";
import { createAccessTables } from "../access/tables.js";
import { createExperimentTables } from "../experiments.js";
import { createMonitoringTables } from "../monitoring/first-migration.js";
import { createTables, type TableDefinitions } from "./create-tables.js";
import type { Dialect } from "./dialect.js";
import { withTables } from "./types.js";

const TRACE = { project: "text", trace_id: "text" } as const;

const TABLES: TableDefinitions = {
  schema_versions: { key: { part: "text" }, rest: { version: "integer" } },
  store_state: { key: { name: "text" }, rest: { value: "integer" } },
  projects: {
    key: { id: "text" },
    rest: { name: "text", created_at: "real", salt: "text", settings: "text", deleting: "integer" },
  },
  traces: {
    key: TRACE,
    rest: {
      created_at: "real",
      received_at: "real",
      revision: "integer",
      span_count: "integer",
      bytes: "integer",
      exclusive: "integer",
      complete: "integer",
      ended: "integer",
      due_at: "real?",
      attempts: "integer",
      analysed_at: "real",
      analysed_revision: "integer",
      analysed_bytes: "integer",
      announced: "integer",
    },
  },
  chunks: {
    key: { ...TRACE, seq: "integer", first_span: "integer" },
    rest: { bytes: "integer", span_keys: "bytes", body: "bytes" },
  },
  summaries: {
    key: TRACE,
    rest: {
      start_time: "real",
      end_time: "real?",
      agent: "text",
      failed: "integer",
      flagged: "integer",
      latency_ms: "real?",
      cost_usd: "real?",
      tokens: "real?",
      span_count: "real",
      health: "real",
      summary: "text",
      facts: "text",
    },
  },
  group_members: { key: { ...TRACE, key: "text" }, rest: { start_time: "real" } },
  scores: {
    key: { ...TRACE, id: "text" },
    rest: {
      span_id: "text?",
      name: "text",
      value: "real?",
      comment: "text?",
      source: "text",
      author: "text?",
      created_at: "real",
    },
  },
  false_alarms: { key: { ...TRACE, finding: "text" } },
  run_groups: {
    key: { project: "text", key: "text" },
    rest: { kind: "text", first_seen: "real", last_seen: "real", counters: "text" },
  },
  rollups: { key: { project: "text", key: "text" }, rest: { counters: "text", latencies: "text" } },
  issues: {
    key: { project: "text", id: "text" },
    rest: {
      title: "text",
      detector: "text",
      severity: "text",
      status: "text",
      changed_at: "real",
      reopened_at: "real?",
    },
  },
  events: { key: { seq: "integer" }, rest: { type: "text", ...TRACE, issue_id: "text?", time: "real" } },
};

const INDEXES = [
  "traces_due on traces (due_at) where due_at is not null",
  "summaries_newest on summaries (project, start_time, trace_id)",
  "summaries_ended on summaries (project, end_time) where end_time is not null",
  "summaries_history on summaries (project, agent, start_time) where end_time is not null",
  "group_members_newest on group_members (project, key, start_time, trace_id)",
  "scores_value on scores (project, name, value)",
  "scores_age on scores (project, created_at)",
  "run_groups_newest on run_groups (project, kind, last_seen, key)",
];

export async function firstMigration(db: Dialect) {
  await createTables(db, TABLES, INDEXES);
  await db.index.create(db.sql);
  await createAccessTables(withTables(db));
  await createExperimentTables(withTables(db));
  await createMonitoringTables(withTables(db));

  const salt = randomBytes(16).toString("hex");
  await db.sql
    .insertInto("projects")
    .values({ id: "default", name: "Default", created_at: Date.now(), salt, settings: "{}", deleting: 0 })
    .execute();
}
