import { Link } from "@tanstack/react-router";
import { isJsonObject } from "../../../../core/model/index.js";
import type { Read, Rule } from "../../../../core/rules/index.js";
import { traceLink } from "../../traces/links.js";
import type { PlacedFinding } from "./trace-model.js";
import { useTrace } from "./trace-state.js";

const LONGEST_VALUE = 160;

/** A broken rule's conditions, and each value that it read, with a way to the step that it came from. */
export function RuleReads({ finding: { detector, evidence } }: { finding: PlacedFinding }) {
  if (detector !== "rule" || !isJsonObject(evidence)) return null;
  const { read = [], ...rule } = evidence as Pick<Rule, "when" | "require"> & { read?: Read[] };
  const conditions = (["when", "require"] as const).filter((field) => rule[field] !== undefined);
  if (conditions.length + read.length === 0) return null;
  return (
    <ul className="rule-reads" aria-label="What the rule read">
      {conditions.map((field) => (
        <li key={field}>
          {field === "when" ? "When" : "Requires"} <code>{`${rule[field]}`}</code>
        </li>
      ))}
      {read.map((each) => {
        const value = JSON.stringify(each.value);
        return (
          <li key={`${each.name} ${each.traceId} ${each.step} ${value}`}>
            {each.name}: <code>{value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value}</code>
            <Origin read={each} />
          </li>
        );
      })}
    </ul>
  );
}

function Origin({ read: { from, spanId, step, traceId, earlier } }: { read: Read }) {
  const { trace, goTo } = useTrace();
  if (traceId !== undefined) {
    return (
      <Link {...traceLink(traceId, spanId)} className="unfold">
        {from}, in an earlier run{step && ` at step ${step}`}
      </Link>
    );
  }
  const row = spanId === undefined ? undefined : trace.rowIndexes.get(spanId);
  if (row === undefined) return <span className="unfold">{from}</span>;
  return (
    <button type="button" className="unfold" onClick={() => goTo({ span: spanId })}>
      {from}
      {earlier && ", in the history"} at step {row + 1}
    </button>
  );
}
