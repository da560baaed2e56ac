import { useMemo } from "react";
import type { SpanRow } from "../../../../src/analysis/views/types.js";
import { useApi } from "../../api/client.js";
import type { Extent } from "./time-axis.js";
import { useTrace } from "./trace-state.js";

/** What the find box and the timeline's range leave of the trace. */
export function useNarrowing() {
  const { trace, search } = useTrace();
  const { find, from, to } = search;
  const query = useApi(
    "/traces/:id/view/matches",
    { id: trace.id, text: find },
    { revision: trace.revision, enabled: Boolean(find), keepPrevious: true },
  );
  const matches = find ? query.data : undefined;
  const narrowing = useMemo(() => {
    const range: Extent | undefined = Number(from) < Number(to) ? [Number(from), Number(to)] : undefined;
    const [entries, spanIds] = [matches && new Set(matches.entries), matches && new Set(matches.spanIds)];
    const isInRange = (row: SpanRow | undefined) => {
      if (!range) return true;
      const [start, end] = row ? trace.extentOf(row) : [];
      return start !== undefined && end !== undefined && start < range[1] && (end > range[0] || start >= range[0]);
    };
    return {
      range,
      isNarrowed: range !== undefined || matches !== undefined,
      keepsRow: (row: SpanRow) => (spanIds?.has(row.id) ?? true) && isInRange(row),
      keepsEntry: (index: number) =>
        (entries?.has(index) ?? true) && isInRange(trace.rowOf(trace.entries[index]?.spanId)),
    };
  }, [trace, matches, from, to]);
  return { narrowing, error: query.error };
}

export type Narrowing = ReturnType<typeof useNarrowing>["narrowing"];
