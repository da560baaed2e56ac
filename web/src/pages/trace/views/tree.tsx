import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, type KeyboardEvent, useEffect, useEffectEvent, useId, useMemo, useRef } from "react";
import type { SpanRow } from "../../../../../src/analysis/views/types.js";
import { formatDuration } from "../../../lib/format.js";
import { useHotkeys } from "../../../lib/hotkeys.js";
import { usePreference } from "../../../lib/preference.js";
import type { Narrowing } from "../narrowing.js";
import { toneOf } from "../step-parts.js";
import type { Extent } from "../time-axis.js";
import type { TraceModel } from "../trace-model.js";
import { useTrace } from "../trace-state.js";
import { ancestorsOf, useFolding, visibleOf } from "./folding.js";
import { NothingToShow } from "./nothing-to-show.js";
import { TreeCells } from "./tree-cells.js";
import "./tree.css";

const ROW_HEIGHT = 28;
const DEEPEST_INDENT = 12;

export function Tree({ narrowing }: { narrowing: Narrowing }) {
  const { trace, selection, shown, goTo, select } = useTrace();
  const { spans } = trace;
  const id = useId();
  const { folded, toggle, uncover } = useFolding(spans);
  const [plumbing, choosePlumbing] = usePreference("plumbing", ["shown", "hidden"]);
  const hasPlumbing = useMemo(() => spans.some((row) => row.plumbing && row.descendants === 0), [spans]);
  const visible = useMemo(() => {
    const keeps = (row: SpanRow) => narrowing.keepsRow(row) && !(row.plumbing && plumbing === "hidden");
    return visibleOf(spans, folded, (at) => keeps(spans[at] as SpanRow));
  }, [spans, folded, narrowing, plumbing]);
  const troubled = useMemo(() => troubledBranches(trace), [trace]);
  const range = useMemo<Extent>(() => narrowing.range ?? [0, trace.lengthMs], [narrowing, trace]);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: visible.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
    scrollPaddingStart: 2 * ROW_HEIGHT,
    scrollPaddingEnd: 2 * ROW_HEIGHT,
  });

  const target = trace.rowIndexes.get(shown.span);
  const isVisible = target !== undefined && visible.includes(target);
  const scrollToTarget = useEffectEvent((isAsked: boolean) => {
    if (target !== undefined && isAsked) uncover(target);
    if (target !== undefined && isVisible) list.scrollToIndex(visible.indexOf(target));
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: each of these is a reason to scroll
  useEffect(() => scrollToTarget(true), [shown, target]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the row may only now have been unfolded
  useEffect(() => scrollToTarget(false), [isVisible]);

  const selected = trace.rowIndexes.get(selection.span) ?? -1;
  const visit = (position: number | undefined) => position !== undefined && goTo({ span: spans[position]?.id });
  const step = (by: number) => visit(visible[Math.max(0, visible.indexOf(selected) + by)]);
  const isOpen = (spans[selected]?.descendants ?? 0) > 0 && !folded.has(selected);
  const sideways = {
    ArrowLeft: () => (isOpen ? toggle(selected) : visit(ancestorsOf(spans, selected)[0])),
    ArrowRight: () => (folded.has(selected) ? toggle(selected) : isOpen && step(1)),
  };
  useHotkeys({ j: () => step(1), k: () => step(-1) });
  const onKeyDown = (event: KeyboardEvent) => {
    const moves = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      Home: () => visit(visible[0]),
      End: () => visit(visible.at(-1)),
    };
    const move = { ...moves, ...sideways }[event.key];
    if (!move) return;
    event.preventDefault();
    move();
  };

  if (visible.length === 0) return <NothingToShow isNarrowed={narrowing.isNarrowed} />;
  const items = list.getVirtualItems();
  return (
    <div
      className="tree column"
      data-costs={trace.summary.inputTokens !== null || trace.summary.costUsd !== null || undefined}
    >
      <div className="tree-row tree-head">
        <span className="row">
          Step
          {hasPlumbing && (
            <button
              type="button"
              className="link truncate"
              title="Steps with no input or output, such as HTTP requests"
              onClick={() => choosePlumbing(plumbing === "shown" ? "hidden" : "shown")}
            >
              {plumbing === "shown" ? "Hide" : "Show"} empty steps
            </button>
          )}
        </span>
        <span className="tree-cost">Tokens</span>
        <span className="tree-cost">Cost</span>
        <span>{trace.isTimed && "Time"}</span>
        <span className="tree-axis">
          <span>{trace.isTimed ? formatDuration(range[0]) : "In order: no times were recorded"}</span>
          {trace.isTimed && <span>{formatDuration(range[1])}</span>}
        </span>
      </div>
      <div
        ref={scroller}
        className="tree-rows"
        role="tree"
        aria-label="Spans"
        tabIndex={0}
        aria-activedescendant={items.some(({ index }) => visible[index] === selected) ? `${id}-${selected}` : undefined}
        onKeyDown={onKeyDown}
      >
        <div className="virtual-list" style={{ height: list.getTotalSize() }}>
          {items.map(({ index, start }) => {
            const position = visible[index] as number;
            const row = spans[position] as SpanRow;
            return (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the tree handles the keys
              <div
                key={position}
                id={`${id}-${position}`}
                className="tree-row"
                role="treeitem"
                tabIndex={-1}
                aria-level={row.depth + 1}
                aria-selected={position === selected}
                aria-expanded={row.descendants > 0 ? !folded.has(position) : undefined}
                style={{ top: start, "--depth": Math.min(row.depth, DEEPEST_INDENT) } as CSSProperties}
                onFocus={() => scroller.current?.focus({ preventScroll: true })}
                onClick={({ target }) =>
                  (target as Element).closest(".tree-fold") ? toggle(position) : select({ span: row.id })
                }
              >
                <TreeCells row={row} range={range} isFolded={folded.has(position)} toneInside={troubled[position]} />
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

/** By position: the worst tone of anything inside that row. */
function troubledBranches(trace: TraceModel) {
  let [nextError, nextWarning] = [Infinity, Infinity];
  const tones: ("error" | "warning" | undefined)[] = trace.spans.map(() => undefined);
  for (let at = trace.spans.length - 1; at >= 0; at--) {
    const row = trace.spans[at] as SpanRow;
    const last = at + row.descendants;
    tones[at] = nextError <= last ? "error" : nextWarning <= last ? "warning" : undefined;
    const tone = toneOf(trace, row);
    if (tone === "error") nextError = at;
    else if (tone) nextWarning = at;
  }
  return tones;
}
