import type { Anchor, SpanRow } from "../../../../src/analysis/views/types.js";
import type { StoredFinding } from "../../../../src/store/types.js";
import type { TracePageData } from "../../api/types.js";
import { worstFirst } from "../../traces/outcome.js";
import { type TimeAxis, timeAxisOf } from "./time-axis.js";

export interface PlacedFinding extends StoredFinding, Anchor {
  /** Its position in the summary. */
  index: number;
}

/** A trace's page data, with the look-ups that its views share. */
export interface TraceModel extends TracePageData, TimeAxis {
  id: string;
  /** Worst first. */
  findings: PlacedFinding[];
  findingsBySpan: Map<string | null, PlacedFinding[]>;
  findingsByEntry: Map<number | null, PlacedFinding[]>;
  rowIndexes: Map<string | null | undefined, number>;
  rowOf: (spanId: string | null | undefined) => SpanRow | undefined;
  /** Where the error that ended the run began. */
  thrownAt: SpanRow | undefined;
}

export function modelOf(data: TracePageData): TraceModel {
  const { header, spans, summary, anchors } = data;
  const placed = summary.findings.map((finding, index) => ({
    entry: null,
    value: null,
    ...finding,
    ...anchors[index],
    index,
  }));
  const findings = worstFirst(placed);
  const rowIndexes: TraceModel["rowIndexes"] = new Map(spans.map(({ id }, index) => [id, index]));
  return {
    ...data,
    id: header.id,
    findings,
    findingsBySpan: Map.groupBy(findings, ({ spanId }) => spanId),
    findingsByEntry: Map.groupBy(findings, ({ entry }) => entry),
    rowIndexes,
    rowOf: (spanId) => spans[rowIndexes.get(spanId) ?? -1],
    thrownAt: summary.status === "error" ? spans.findLast(({ status }) => status === "error") : undefined,
    ...timeAxisOf(data, rowIndexes),
  };
}

/** The entry that shows a span or, if none does, the next one in the run. */
export function entryOfSpan({ entries, rowIndexes }: TraceModel, spanId: string): number | undefined {
  const own = entries.findIndex((entry) => entry.spanId === spanId && entry.kind !== "message");
  const row = rowIndexes.get(spanId) ?? Infinity;
  const index = own >= 0 ? own : entries.findIndex((entry) => (rowIndexes.get(entry.spanId) ?? -1) >= row);
  return index < 0 ? undefined : index;
}
