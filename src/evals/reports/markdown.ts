import { shorten } from "../../analysis/language/shorten.js";
import type { Report } from "../report.js";
import type { Comparison } from "../statistics/comparison.js";
import {
  COMPARISON_HEADINGS,
  casesOf,
  comparisonNotesOf,
  comparisonRowsOf,
  figuresOf,
  headlineOf,
  originOf,
} from "./wording.js";

// Together these keep a report well under the 65,536 characters of a GitHub comment.
const MAX_CASES = 20;
const MAX_FAULT_LENGTH = 2000;

/** As code, in which GitHub makes no link, image, mention or HTML of a user's text. */
function code(text: string): string {
  const line = text.replace(/\p{Cc}+/gu, " ");
  const ticks = fenceFor(line, 1);
  return `${ticks} ${line} ${ticks}`;
}

function fenceFor(text: string, shortest: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

function block(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}diff\n${text}\n${fence}`;
}

const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (headings: string[], rows: string[][]) =>
  [headings, headings.map(() => "---"), ...rows].map(row).join("\n");

export function markdownComparison(comparison: Comparison): string {
  const rows = comparisonRowsOf(comparison).map(([metric = "", ...rest]) => [
    code(metric),
    ...rest.map((cell) => (cell === "regression" ? "**regression**" : cell)),
  ]);
  const notes = comparisonNotesOf(comparison);
  return [
    `### Compared with ${code(comparison.baselineId)}`,
    table(COMPARISON_HEADINGS, rows),
    ...(notes.length > 0 ? [block(notes.join("\n"))] : []),
  ].join("\n\n");
}

export function markdownReport(report: Report): string {
  const failed = casesOf(report).filter((one) => one.failed.length > 0);
  const marks = { pass: "✅", fail: "❌", skipped: "➖" };
  const sections = [
    `## ${report.passed ? "✅" : "❌"} Tellwatch: ${code(report.suite)} ${report.passed ? "passed" : "failed"}`,
    headlineOf(report),
    figuresOf(report).map(code).join(" · "),
    table(
      ["", "gate", "result"],
      report.gates.map(({ outcome, gate, reason }) => [marks[outcome], code(gate), code(shorten(reason, 500))]),
    ),
    report.comparison && markdownComparison(report.comparison),
    failed.length > 0 && "### Failed cases",
    ...failed.slice(0, MAX_CASES).map(({ id, tally, faults }) => {
      const shown = shorten(faults.join("\n"), MAX_FAULT_LENGTH);
      return `${code(id)}${tally && ` passed ${tally}`}\n\n${block(shown)}`;
    }),
    failed.length > MAX_CASES && `…and ${failed.length - MAX_CASES} more.`,
    code(originOf(report)),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
