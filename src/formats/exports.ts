import { stringify } from "csv-stringify/sync";
import type { Trace } from "../../core/model/index.js";
import { encodeArchive } from "./archive.js";
import { chatExamplesOf } from "./chat-examples.js";
import type { RunFigures } from "./run-figures.js";
import { type Piece, traceJson } from "./trace-json.js";
import { UNWRITTEN } from "./trace-line.js";

interface Exported {
  trace: Trace;
  summary: RunFigures & { findings: { detector: string; severity: string; message: string }[] };
}

/** A file is `head` and then each trace's text, in pieces, of which a trace with nothing to give has none. */
export interface ExportEncoder {
  contentType: string;
  extension: string;
  head: string;
  /** What can fail does so before the pieces are read. */
  encode(exported: Exported): Iterable<Piece>;
  /** Names a trace that could not be read, where the format has room for that. */
  unwritten(traceId: string): string;
}

/** A spreadsheet's cell holds 32,767 characters. */
const MAX_CELL = 32_000;
/** Spreadsheets run a cell that starts with one of these, some even after white space. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

function cell(value: unknown): string | number {
  if (typeof value === "number") return value;
  const text = typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);
  const kept = text.length > MAX_CELL ? `${text.slice(0, MAX_CELL).toWellFormed()}…` : text;
  return FORMULA.test(kept) ? `'${kept}` : kept;
}

const COLUMNS: Record<string, (exported: Exported) => unknown> = {
  id: ({ trace }) => trace.id,
  name: ({ trace }) => trace.name,
  status: ({ trace }) => trace.status,
  startTime: ({ trace }) => new Date(trace.startTime).toISOString(),
  latencyMs: ({ summary }) => summary.latencyMs && Number(summary.latencyMs.toFixed(3)),
  spanCount: ({ summary }) => summary.spanCount,
  llmCalls: ({ summary }) => summary.llmCalls,
  toolCalls: ({ summary }) => summary.toolCalls.join(" "),
  models: ({ summary }) => summary.models.join(" "),
  inputTokens: ({ summary }) => summary.inputTokens,
  outputTokens: ({ summary }) => summary.outputTokens,
  costUsd: ({ summary }) => summary.costUsd,
  health: ({ summary }) => summary.health,
  findings: ({ summary }) => summary.findings.map((f) => `${f.severity} ${f.detector}: ${f.message}`).join("\n"),
  sessionId: ({ trace }) => trace.sessionId,
  userId: ({ trace }) => trace.userId,
  input: ({ trace }) => trace.input,
  output: ({ trace }) => trace.output,
};

// Semicolons and tabs are quoted too: some spreadsheets split there, and could find a formula in the second half.
const csvRow = (cells: unknown[]) =>
  stringify([cells.map(cell)], { quoted_match: /[;\t\r\n]/, record_delimiter: "windows" });

const jsonLines = {
  contentType: "application/x-ndjson",
  extension: "jsonl",
  head: "",
  unwritten: (traceId: string) => `${JSON.stringify({ [UNWRITTEN]: traceId })}\n`,
};

export const EXPORT_FORMATS = ["jsonl", "archive", "csv", "chat"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export function* traceLine(trace: Trace): Generator<Piece> {
  yield* traceJson(trace);
  yield "\n";
}

export const EXPORTS: Record<ExportFormat, ExportEncoder> = {
  jsonl: { ...jsonLines, encode: ({ trace }) => traceLine(trace) },
  archive: { ...jsonLines, encode: ({ trace, summary }) => [...encodeArchive(trace, summary)] },
  csv: {
    contentType: "text/csv; charset=utf-8",
    extension: "csv",
    head: csvRow(Object.keys(COLUMNS)),
    encode: (exported) => [csvRow(Object.values(COLUMNS).map((column) => column(exported)))],
    unwritten: (id) => csvRow(Object.keys(COLUMNS).map((column) => ({ id, status: UNWRITTEN })[column])),
  },
  chat: {
    ...jsonLines,
    encode: ({ trace }) => chatExamplesOf(trace).map((example) => `${JSON.stringify(example)}\n`),
    // A provider would refuse the whole file for one such line.
    unwritten: () => "",
  },
};
