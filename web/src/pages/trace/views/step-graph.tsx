import { useCallback, useId, useMemo, useState } from "react";
import type { GraphNode, SpanRow } from "../../../../../src/analysis/views/types.js";
import { formatCount, plural } from "../../../lib/format.js";
import type { Narrowing } from "../narrowing.js";
import { KindIcon, StepName, toneOf } from "../step-parts.js";
import { useTrace } from "../trace-state.js";
import { layOut } from "./graph-layout.js";
import { NothingToShow } from "./nothing-to-show.js";
import "./step-graph.css";

/** Smaller text cannot be read, so a graph that is still too large scrolls. */
const SMALLEST_ZOOM = 0.75;

export function StepGraph({ narrowing }: { narrowing: Narrowing }) {
  const { trace } = useTrace();
  const head = useId();
  const [room, setRoom] = useState({ width: Infinity, height: Infinity });
  const measure = useCallback((element: HTMLElement) => {
    const observer = new ResizeObserver(() => setRoom({ width: element.offsetWidth, height: element.offsetHeight }));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const [down, across] = useMemo(() => [layOut(trace.graph, "TB"), layOut(trace.graph, "LR")] as const, [trace.graph]);
  if (trace.spans.length === 0) return <NothingToShow isNarrowed={false} />;

  const fitOf = ({ width }: typeof down) => Math.min(1, room.width / width);
  const best = fitOf(across) > fitOf(down) ? across : down;
  const { width, height, nodes, arrows, leftOut } = best;
  const zoom = Math.max(SMALLEST_ZOOM, Math.min(fitOf(best), room.height / height));
  return (
    <>
      <section ref={measure} className="step-graph" aria-label="Graph of steps">
        <div style={{ width, height, zoom }}>
          <svg width={width} height={height} aria-hidden="true">
            <marker
              id={head}
              viewBox="0 0 8 8"
              refX="7"
              refY="4"
              markerWidth="6"
              markerHeight="6"
              orient="auto-start-reverse"
            >
              <path d="M0 0 8 4 0 8Z" />
            </marker>
            {arrows.map(({ key, path, count, bothWays, x, y }) => (
              <g key={key}>
                <path d={path} markerStart={bothWays && `url(#${head})`} markerEnd={`url(#${head})`} />
                {count > 1 && (
                  <text x={x} y={y}>
                    {formatCount(count)}
                  </text>
                )}
              </g>
            ))}
          </svg>
          {nodes.map(({ key, node, box }) => (
            <StepNode key={key} node={node} box={box} narrowing={narrowing} />
          ))}
        </div>
      </section>
      <p className="step-graph-key muted small">
        Steps of one name are one box, and a number says how often. Select a box again for its next call.
        {leftOut > 0 && ` The ${plural(leftOut, "rarest arrow")} are left out.`}
      </p>
    </>
  );
}

interface StepNodeProps {
  node: GraphNode;
  box: { left: number; top: number; width: number; height: number };
  narrowing: Narrowing;
}

function StepNode({ node, box, narrowing }: StepNodeProps) {
  const { trace, selection, select } = useTrace();
  if (node.kind === "start" || node.kind === "end") {
    return (
      <span className="graph-node graph-terminal row small" style={box}>
        {node.name}
      </span>
    );
  }
  const rows = node.rows.map((position) => trace.spans[position] as SpanRow);
  const tones = rows.map((row) => toneOf(trace, row));
  const worst = tones.includes("error") ? tones.indexOf("error") : tones.findIndex(Boolean);
  const at = rows.findIndex(({ id }) => id === selection.span);
  const next = rows[at < 0 ? Math.max(0, worst) : (at + 1) % rows.length];
  return (
    <button
      type="button"
      className="graph-node row small"
      style={box}
      data-tone={tones[worst]}
      data-outside={!rows.some(narrowing.keepsRow) || undefined}
      aria-current={at >= 0 || undefined}
      onClick={() => select({ span: next?.id })}
    >
      <KindIcon kind={node.kind} />
      <StepName name={node.name} />
      {rows.length > 1 && (
        <span className="muted figure">{at < 0 ? `×${formatCount(rows.length)}` : `${at + 1}/${rows.length}`}</span>
      )}
    </button>
  );
}
