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
  /** On a plugin's finding: the title of its issue, which cannot be worked out again without the plugin. */
  title?: string;
}

/** A detector that could not judge a run, so that its lack of findings says nothing. */
export interface Unchecked {
  detector: string;
  /** Quotes nothing from the run. */
  reason: string;
}

export const uncheckedText = ({ detector, reason }: Unchecked) => `${detector} could not check this run: ${reason}`;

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
  unchecked?: Unchecked[];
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
