import { preventionOf, toolCallsOf } from "../../core/conversation/index.js";
import { cachedByName, latencyOf, type Trace } from "../../core/model/index.js";
import type { Analysis } from "../analysis/analyse.js";
import { flag } from "../store/database/rows.js";
import type { SpanRow, TraceKey } from "../store/database/schema.js";
import { shortName } from "../store/hash.js";
import { modelKey, nameKey } from "../store/search/span-filter.js";

const [keyOfName, keyOfModel] = [cachedByName(nameKey), cachedByName(modelKey)];

/** Calls, tokens and costs fall on the spans that the trace's totals count, so the rows add up to those. */
export function spanRowsOf({ project, trace_id }: TraceKey, trace: Trace, { totals, failedTools }: Analysis) {
  const charges = new Map(totals.charges.map((charge) => [charge.spanId, charge]));
  const tools = new Set(toolCallsOf(trace));
  const failed = new Set(failedTools);
  const rows = new Map<string, SpanRow>();
  for (const span of trace.spans) {
    const charge = charges.get(span.id);
    const model = charge?.model ?? null;
    const span_id = shortName(span.id);
    rows.set(span_id, {
      project,
      trace_id,
      span_id,
      parent_id: span.parentId && shortName(span.parentId),
      kind: span.kind,
      name: shortName(span.name),
      status: span.status,
      start_time: span.startTime,
      latency_ms: latencyOf(span),
      failed: flag((span.status === "error" && !preventionOf(span)) || failed.has(span.id)),
      is_tool: flag(tools.has(span)),
      model: model && shortName(model),
      input_tokens: charge?.usage?.inputTokens ?? null,
      output_tokens: charge?.usage?.outputTokens ?? null,
      cost_usd: charge?.costUsd ?? null,
      name_key: keyOfName(span.name),
      model_key: model === null ? null : keyOfModel(model),
    });
  }
  return [...rows.values()];
}
