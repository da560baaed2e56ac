import { X } from "lucide-react";
import { type PointerEvent, useMemo, useState } from "react";
import type { SpanRow } from "../../../../src/analysis/views/types.js";
import { formatDuration } from "../../lib/format.js";
import { Button } from "../../ui/button.js";
import { toneOf } from "./step-parts.js";
import type { Extent } from "./time-axis.js";
import type { TraceModel } from "./trace-model.js";
import { useTrace } from "./trace-state.js";

const WIDTH = 1000;
const LANE = 7;
const STACKING = [undefined, "warning", "error"];
/** A shorter drag, as a share of the width, is a click. */
const SHORTEST_DRAG = 0.008;

export const rangeParams = ([from, to]: Extent) => ({ from: from.toFixed(4), to: to.toFixed(4) });

/** The whole run in one strip. A click goes to that moment, and a drag narrows the views to a stretch of it. */
export function Timeline({ range }: { range: Extent | undefined }) {
  const { trace, selection, goTo, setSearch } = useTrace();
  const bars = useMemo(() => barsOf(trace), [trace]);
  const [drag, setDrag] = useState<Extent>();
  const timeAt = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.min(1, Math.max(0, (clientX - left) / width)) * trace.lengthMs;
  };
  const finish = () => {
    if (!drag) return;
    setDrag(undefined);
    const [from, to] = ordered(drag);
    if (to - from > trace.lengthMs * SHORTEST_DRAG) setSearch(rangeParams([from, to]));
    else goTo({ span: trace.spans.findLast((row) => row.descendants === 0 && trace.extentOf(row)[0] <= to)?.id });
  };
  const x = (time: number) => (time / trace.lengthMs) * WIDTH;
  const kept = drag ? ordered(drag) : range;
  const selected = trace.rowOf(selection.span);
  const [start = 0, end = 0] = selected ? trace.extentOf(selected) : [];

  return (
    <div className="timeline row">
      <svg
        viewBox={`0 0 ${WIDTH} ${3 * LANE + 2}`}
        preserveAspectRatio="none"
        role="img"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag([timeAt(event), timeAt(event)]);
        }}
        onPointerMove={(event) => drag && setDrag([drag[0], timeAt(event)])}
        onPointerUp={finish}
        onPointerCancel={() => setDrag(undefined)}
      >
        <title>The run from start to end. Drag to look at a part of it.</title>
        {selected && <rect className="timeline-selected" x={x(start) - 2} width={x(end - start) + 4} height="100%" />}
        {bars.map(({ path, ...look }) => (
          <path key={look.kind + look.tone} d={path} data-kind={look.kind} data-tone={look.tone} />
        ))}
        {kept && (
          <path
            className="timeline-outside"
            d={`M0 0H${x(kept[0])}V99H0ZM${x(kept[1])} 0H${WIDTH}V99H${x(kept[1])}Z`}
          />
        )}
      </svg>
      {range && (
        <Button small icon={X} title="Show the whole run" onClick={() => setSearch({ from: undefined, to: undefined })}>
          {trace.isTimed ? `${formatDuration(range[0])} to ${formatDuration(range[1])}` : "Part of the run"}
        </Button>
      )}
    </div>
  );
}

const ordered = ([a, b]: Extent): Extent => (a < b ? [a, b] : [b, a]);

const laneOf = ({ kind }: SpanRow) => (kind === "llm_call" ? 0 : kind === "tool_call" ? 1 : 2);

/** One path for each colour, with troubled steps last so that they are on top. Bars that coincide are drawn once. */
function barsOf(trace: TraceModel) {
  const groups = new Map<string, { kind: string; tone: string | undefined; bars: Set<string> }>();
  for (const row of trace.spans) {
    const tone = toneOf(trace, row);
    if (laneOf(row) === 2 && row !== trace.thrownAt && (row.descendants > 0 || row.plumbing)) continue;
    const [start = 0, end = 0] = trace.extentOf(row).map((time) => Math.round((time / trace.lengthMs) * WIDTH));
    const width = Math.max(tone ? 5 : 2, end - start - 2);
    const group = groups.get(row.kind + tone) ?? { kind: row.kind, tone, bars: new Set() };
    group.bars.add(`M${Math.min(start, WIDTH - width)} ${laneOf(row) * LANE + 2}h${width}v${LANE - 2}h-${width}Z`);
    groups.set(row.kind + tone, group);
  }
  return [...groups.values()]
    .sort((a, b) => STACKING.indexOf(a.tone) - STACKING.indexOf(b.tone))
    .map(({ bars, ...look }) => ({ ...look, path: [...bars].join("") }));
}
