import { ChevronDown, ChevronRight } from "lucide-react";
import { memo } from "react";
import type { SpanRow } from "../../../../../src/analysis/views/types.js";
import { formatCompact, formatCost, formatDuration, sentenceCase } from "../../../lib/format.js";
import { isProblem } from "../../../traces/outcome.js";
import { LookIcon, SEVERITY_LOOKS, type Tone } from "../../../ui/badge.js";
import { KindIcon, StepBadges, StepName, toneOf } from "../step-parts.js";
import type { Extent } from "../time-axis.js";
import { useTrace } from "../trace-state.js";

/** A step that takes this share of the run's cost stands out. */
const COSTLY_SHARE = 0.25;

interface TreeCellsProps {
  row: SpanRow;
  /** What the waterfall spans. */
  range: Extent;
  isFolded: boolean;
  /** The worst of its descendants'. */
  toneInside: Tone | undefined;
}

export const TreeCells = memo(function TreeCells({ row, range: [from, to], isFolded, toneInside }: TreeCellsProps) {
  const { trace } = useTrace();
  const { costUsd, llmCalls } = trace.summary;
  const tone = toneOf(trace, row);
  const finding = trace.findingsBySpan.get(row.id)?.find(isProblem);
  const isCostly = llmCalls > 4 && row.descendants === 0 && (row.costUsd ?? 0) > COSTLY_SHARE * (costUsd ?? 0);
  const [start = 0, end = 0] = trace.extentOf(row).map((time) => Math.min(1, Math.max(0, (time - from) / (to - from))));
  const Chevron = isFolded ? ChevronRight : ChevronDown;
  return (
    <>
      <span className="tree-name row">
        {row.descendants > 0 ? <Chevron className="tree-fold" data-tone={toneInside} /> : <i className="tree-leaf" />}
        <KindIcon kind={row.kind} />
        <span className="row toned" data-tone={tone}>
          <StepName name={row.name} />
        </span>
        {finding && <LookIcon look={{ ...SEVERITY_LOOKS[finding.severity], label: sentenceCase(finding.detector) }} />}
        <StepBadges row={row} />
      </span>
      <span className="tree-cost">{row.tokens !== undefined && formatCompact(row.tokens)}</span>
      <span className="tree-cost toned" data-tone={isCostly ? "warning" : undefined}>
        {row.costUsd !== undefined && formatCost(row.costUsd)}
      </span>
      <span>{row.durationMs !== null && formatDuration(row.durationMs)}</span>
      <span className="tree-track">
        <i
          data-kind={row.kind}
          data-tone={tone}
          data-status={row.status}
          style={{ left: `${start * 100}%`, width: `${(end - start) * 100}%` }}
        />
      </span>
    </>
  );
});
