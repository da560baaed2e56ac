import type { Usage } from "../../../core/model/index.js";

const TOKEN_COUNTS = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens", "reasoningTokens"] as const;

const isAmount = (value: unknown): value is number => Number.isFinite(value) && (value as number) >= 0;

/** A copy with only the figures that can be true, so that a stray NaN does not cost the whole span. */
export function knownUsage(given: { [Key in keyof Usage]?: unknown } | null | undefined): Usage | null {
  if (!given) return null;
  let usage: Usage | null = isAmount(given.costUsd) ? { costUsd: given.costUsd } : null;
  for (const key of TOKEN_COUNTS) {
    const count = given[key];
    if (!isAmount(count)) continue;
    usage ??= {};
    usage[key] = Math.round(count);
  }
  return usage;
}
