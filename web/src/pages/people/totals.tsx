import { formatCompact, formatCost, formatCount, plural } from "../../lib/format.js";
import { isProblem, tokensOf } from "../../traces/outcome.js";
import type { useTraces } from "../../traces/trace-list.js";

/** Sums over the runs that are on show. */
export function Totals({ query }: { query: ReturnType<typeof useTraces> }) {
  const runs = query.data?.pages.flatMap(({ traces }) => traces) ?? [];
  if (runs.length === 0) return null;
  const sum = (figures: (number | null)[]) =>
    figures.reduce((total, one) => (one === null ? total : (total ?? 0) + one));
  const failed = runs.filter(({ status }) => status === "error").length;
  const flagged = runs.filter(({ findings }) => findings.some(isProblem)).length;
  const [tokens, cost] = [sum(runs.map(tokensOf)), sum(runs.map(({ costUsd }) => costUsd))];
  const isPartial = runs.some(({ costUsd, costIsPartial }) => costUsd === null || costIsPartial);
  const parts = [
    `${query.hasNextPage ? "The latest " : ""}${plural(runs.length, "run")}`,
    failed > 0 && `${formatCount(failed)} failed`,
    flagged > 0 && `${formatCount(flagged)} with findings`,
    tokens !== null && `${formatCompact(tokens)} tokens`,
    cost !== null && formatCost(cost, isPartial),
  ];
  return <p className="muted">{parts.filter(Boolean).join(" · ")}</p>;
}
