import type { Json, Status } from "../../core/model/index.js";

export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  detector: string;
  severity: Severity;
  spanId: string | null;
  spanName: string | null;
  message: string;
  evidence: Json;
}

export interface Summary {
  id: string;
  name: string;
  status: Status;
  startTime: number;
  latencyMs: number | null;
  spanCount: number;
  llmCalls: number;
  toolCalls: string[];
  models: string[];
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  /** 1 is clean, 0 is surely broken. */
  health: number;
  findings: Finding[];
  /** Some model calls have no known price, so `costUsd` is a lower bound. */
  costIsPartial?: boolean;
  /** The run went quiet without ending. */
  abandoned?: boolean;
  /** The start of what the run was asked, for lists. */
  preview?: string;
  sessionId?: string;
  userId?: string;
  demo?: boolean;
}
