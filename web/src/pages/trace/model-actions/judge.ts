import type { Usage } from "../../../../../core/model/index.js";
import { useApi } from "../../../api/client.js";
import { usePermissions } from "../../../api/session.js";
import { formatCost, plural } from "../../../lib/format.js";

/** The project's model as `provider:model`, if one is set and the visitor may spend on it. */
export function useJudge(): string | undefined {
  const { canWrite } = usePermissions();
  return useApi("/scoring", undefined, { enabled: canWrite }).data?.judge?.model;
}

/** Which model answered, and what that took. */
export function receiptOf({ model, usage, costUsd }: { model: string; usage: Usage | null; costUsd: number | null }) {
  const tokens = (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0);
  return [model, tokens > 0 && plural(tokens, "token"), costUsd !== null && formatCost(costUsd)]
    .filter(Boolean)
    .join(" · ");
}
