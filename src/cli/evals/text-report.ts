import type { Report } from "../../evals/report.js";
import {
  COMPARISON_HEADINGS,
  casesOf,
  comparisonNotesOf,
  comparisonRowsOf,
  figuresOf,
  headlineOf,
  originOf,
} from "../../evals/reports/wording.js";
import type { Comparison } from "../../evals/statistics/comparison.js";
import type { ProjectOptions } from "../options.js";
import { showCommand } from "../suggestions.js";
import { tableLines } from "../table.js";
import { paint, terminalLine, terminalText } from "../terminal.js";

const { bold, dim, green, red, yellow } = paint;
const MARKS = { pass: green("✓"), fail: red("✗"), skipped: yellow("-") };
/** By a row's last cell. */
const ROW_PAINTS = new Map<string | undefined, (line: string) => string>([
  ["verdict", dim],
  ["regression", red],
  ["improvement", green],
]);
/** Past this many, passing cases are only counted. */
const MAX_PASSES_LISTED = 30;

/** Indented, so that an agent's text cannot pass for a line of the report, with a diff's sides coloured. */
export function explanation(text: string, indent = "    "): string[] {
  return terminalText(text)
    .split("\n")
    .map((line) => indent + (line.startsWith("- ") ? red(line) : line.startsWith("+ ") ? green(line) : line));
}

export function textComparison(comparison: Comparison): string[] {
  const rows = [COMPARISON_HEADINGS, ...comparisonRowsOf(comparison)];
  const table = tableLines(rows).map((line, index) => `  ${ROW_PAINTS.get(rows[index]?.at(-1))?.(line) ?? line}`);
  const notes = comparisonNotesOf(comparison).map((note) => `  ${terminalLine(note)}`);
  return [bold(`Compared with ${terminalLine(comparison.baselineId)}`), ...(rows.length > 1 ? table : []), ...notes];
}

export function textReport(report: Report, storedIn: ProjectOptions): string {
  const listsPasses = report.summary.passedCases <= MAX_PASSES_LISTED;
  const cases = casesOf(report).flatMap(({ id, trials, failed, tally, faults }) => {
    const notes = [...new Set(trials.flatMap(({ cassetteNote }) => cassetteNote ?? []))];
    if (failed.length + notes.length === 0 && !listsPasses) return [];
    return [
      `  ${MARKS[failed.length > 0 ? "fail" : "pass"]} ${terminalLine(id)}${tally && dim(`  ${tally}`)}`,
      ...[...faults, ...notes].flatMap((text) => explanation(text, "      ")),
      ...(failed[0] ? [dim(`      ${terminalLine(showCommand(failed[0].traceId, storedIn))}`)] : []),
    ];
  });
  // A tool that was stopped has its own ways on, and --update alone is not one.
  const hasDiverged = report.trials.some(({ divergence }) => divergence && !divergence.stopped);
  const sections = [
    [bold(terminalLine(report.suite)), ...cases],
    hasDiverged
      ? ["If that change is meant, run again with --update: a live model, the recorded tools, and a new cassette."]
      : [],
    [headlineOf(report), dim(terminalLine(figuresOf(report).join(", ")))],
    report.comparison ? textComparison(report.comparison) : [],
    [
      bold("Gates"),
      ...report.gates.map(({ gate, outcome, reason }) => `  ${MARKS[outcome]} ${terminalLine(`${gate}: ${reason}`)}`),
    ],
    [`${report.passed ? green(bold("Passed")) : red(bold("Failed"))}. ${dim(terminalLine(originOf(report)))}`],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
