import type { SpanRow } from "../../../../src/analysis/views/types.js";
import type { TracePageData } from "../../api/types.js";

/** A stretch of the axis. */
export type Extent = [from: number, to: number];

export interface TimeAxis {
  /** False for a source with no times, whose spans only have an order: each is then one unit long. */
  isTimed: boolean;
  lengthMs: number;
  /** Where a span starts and ends on the axis. */
  extentOf: (row: SpanRow) => Extent;
}

/** Room after the last known moment, so that a span that has only just begun has a bar. */
const RUNNING_MARGIN = 1.08;
const SHORTEST_MS = 0.001;

export function timeAxisOf({ header, spans, summary }: TracePageData, positions: Map<unknown, number>): TimeAxis {
  const isRunning = spans.some(({ status }) => status === "running");
  if (!isRunning && spans.every(({ durationMs }) => durationMs === null)) {
    const extentOf: TimeAxis["extentOf"] = ({ id, descendants }) => {
      const position = positions.get(id) ?? 0;
      return [position, position + descendants + 1];
    };
    return { isTimed: false, lengthMs: Math.max(summary.spanCount, spans.length, 1), extentOf };
  }
  const start = spans.reduce((first, row) => Math.min(first, row.startTime), header.startTime);
  const knownEnd = ({ startTime, durationMs }: SpanRow) => startTime - start + (durationMs ?? 0);
  const known = spans.reduce((last, row) => Math.max(last, knownEnd(row)), (header.endTime ?? start) - start);
  const lengthMs = Math.max(known * (isRunning ? RUNNING_MARGIN : 1), SHORTEST_MS);
  return {
    isTimed: true,
    lengthMs,
    extentOf: (row) => [row.startTime - start, row.status === "running" ? lengthMs : knownEnd(row)],
  };
}
