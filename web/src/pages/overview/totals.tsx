import { ArrowDown, ArrowUp } from "lucide-react";
import type { Figures } from "../../../../src/store/types.js";
import { Tile } from "../../charts/tile.js";
import type { TimeRange } from "../../charts/time-range.js";
import { formatCompact, formatCost, formatDuration, formatPercent, plural } from "../../lib/format.js";
import { MEASURES, type Measure, PERCENTILE_ERROR, searchFor } from "./measures.js";

interface TotalsProps {
  range: TimeRange;
  total: Figures;
  /** The same figures for the stretch before. */
  before: Figures | undefined;
}

export function Totals({ range, total, before }: TotalsProps) {
  const { calls, errors, flagged, p50Ms, outputTokens, costUsd, costIsPartial, runs } = total;
  const costNote = costIsPartial ? "Some calls have no price" : `${formatCost((costUsd ?? 0) / runs)} a run`;
  const tiles: [Measure, note: string][] = [
    [MEASURES.runs, plural(calls, "model call")],
    [MEASURES.findingRate, `${plural(flagged, "run")} with findings`],
    [MEASURES.errorRate, `${plural(errors, "run")} failed`],
    [MEASURES.p95, `p50 is ${formatDuration(p50Ms)}`],
    [MEASURES.tokens, outputTokens === null ? "Input only" : `${formatCompact(outputTokens)} of them output`],
    [MEASURES.cost, costNote],
  ];
  return (
    <section className="tiles card" aria-label="Totals">
      {tiles.map(([measure, note]) => {
        const value = measure.read(total);
        const text = measure === MEASURES.cost ? formatCost(value, costIsPartial) : measure.format(value);
        const unknown = measure === MEASURES.cost && MEASURES.tokens.read(total) ? "No known price" : "Not recorded";
        return (
          <Tile
            key={measure.label}
            label={measure.label}
            value={text}
            note={value === null ? unknown : note}
            q={searchFor(range, { measure, figures: total })}
            corner={before && before.runs > 0 && <Change measure={measure} now={value} before={measure.read(before)} />}
          />
        );
      })}
    </section>
  );
}

function Change({ measure, now, before }: { measure: Measure; now: number | null; before: number | null }) {
  if (now === null || before === null) return null;
  const isRate = measure.format === formatPercent;
  const change = isRate ? now - before : now / before - 1;
  const least = measure === MEASURES.p95 ? 2 * PERCENTILE_ERROR : 0.001;
  if (!Number.isFinite(change) || Math.abs(change) < least) return null;
  const size = formatPercent(Math.abs(change));
  const Arrow = change > 0 ? ArrowUp : ArrowDown;
  // More runs, and with them more tokens and cost, are neither good nor bad.
  const tone = measure.kind === "bars" ? "neutral" : change > 0 ? "error" : "ok";
  return (
    <span
      className="tile-change toned figure row"
      data-tone={tone}
      title={`${measure.format(before)} in the period before`}
    >
      <Arrow role="img" aria-label={change > 0 ? "Up" : "Down"} />
      {isRate ? size.replace("%", " pts") : change >= 9 ? `${formatCompact(Math.round(now / before))}×` : size}
    </span>
  );
}
