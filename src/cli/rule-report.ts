import { stringify } from "yaml";
import { counted } from "../analysis/language/counted.js";
import type { Suggestions } from "../analysis/rule-history/suggest.js";
import type { Example, RuleResult, RunCounts, TrialResult } from "../analysis/rule-history/trial.js";

const hasMarks = ({ good, bad }: RunCounts) => good + bad > 0;

function flaggedText(flagged: RunCounts, tried: RunCounts): string {
  const marks = hasMarks(tried) ? `: ${flagged.bad} of ${tried.bad} bad, ${flagged.good} of ${tried.good} good` : "";
  return `${flagged.runs} of ${counted(tried.runs, "run")}${marks}`;
}

function countsText({ flagged, applied, unchecked }: RuleResult, tried: RunCounts): string {
  const unjudged = unchecked > 0 ? `, and could not be checked in ${unchecked}` : "";
  return `Flags ${flaggedText(flagged, tried)}. It applies to ${applied.runs}${unjudged}.`;
}

const exampleText = ({ mark, place, traceId, message }: Example) =>
  `${place ?? traceId}${mark ? ` (${mark})` : ""}: ${message}`;

export function trialLines({ rules, tried, flagged }: TrialResult): string[] {
  const lines = rules.flatMap((result) => [
    result.name,
    `  ${countsText(result, tried)}`,
    ...result.examples.map((example) => `    ${exampleText(example)}`),
    ...result.notices.map((notice) => `  notice: ${notice}`),
    "",
  ]);
  return rules.length > 1 ? [...lines, `Together they flag ${flaggedText(flagged, tried)}.`] : lines.slice(0, -1);
}

/** YAML to copy from, with all else in comments. */
export function suggestionLines({ suggestions, tried }: Suggestions): string[] {
  const lines = suggestions.flatMap(({ rule, reason, quote, result }) => {
    const examples = result.examples.slice(0, 1).map(exampleText);
    const comments = [reason ?? `"${quote}"`, countsText(result, tried), ...examples, ...result.notices];
    const fields = stringify([rule], { lineWidth: 0 }).trimEnd().split("\n");
    return ["", ...comments.map((text) => `  # ${text.replace(/\s+/g, " ")}`), ...fields.map((line) => `  ${line}`)];
  });
  return lines.length > 0 ? ["rules:", ...lines.slice(1)] : [];
}
