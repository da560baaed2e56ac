import { Link } from "@tanstack/react-router";
import type { RuleResult, RunCounts } from "../../../../../src/analysis/rule-history/trial.js";
import { plural } from "../../../lib/format.js";
import { traceLink } from "../../../traces/links.js";
import { Badge } from "../../../ui/badge.js";
import { Notice } from "../../../ui/states.js";

export function Notices({ notices }: { notices: string[] }) {
  return notices.map((notice) => <Notice key={notice}>{notice}</Notice>);
}

export function Counts({ result, tried }: { result: RuleResult; tried: RunCounts }) {
  const { flagged, applied, unchecked } = result;
  return (
    <p>
      <strong>
        Flags {flagged.runs} of {plural(tried.runs, "run")}
      </strong>
      {tried.good + tried.bad > 0 && `: ${flagged.bad} of ${tried.bad} bad, ${flagged.good} of ${tried.good} good`}.{" "}
      <span className="muted">
        It applies to {applied.runs}
        {unchecked > 0 && `, and could not be checked in ${unchecked}`}.
      </span>
    </p>
  );
}

/** They open in another tab, so that the rule being written stays. */
export function Examples({ result: { examples } }: { result: RuleResult }) {
  if (examples.length === 0) return null;
  return (
    <ul className="rule-examples small" aria-label="Flagged runs">
      {examples.map(({ traceId, spanId, mark, message }) => (
        <li key={traceId}>
          {mark && <Badge tone={mark === "good" ? "ok" : "error"}>{mark === "good" ? "Good" : "Bad"}</Badge>}{" "}
          <Link {...traceLink(traceId, spanId)} target="_blank">
            {traceId}
          </Link>{" "}
          {message}
        </li>
      ))}
    </ul>
  );
}
