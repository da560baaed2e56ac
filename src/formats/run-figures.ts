/** What a run amounts to, as a summary, a list and a spreadsheet give it. Unknown is null. */
export interface RunFigures {
  latencyMs: number | null;
  spanCount: number;
  /** Embeddings are charged, but are not among these. */
  llmCalls: number;
  toolCalls: string[];
  models: string[];
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  /** 1 is clean, 0 is surely broken. */
  health: number;
}
