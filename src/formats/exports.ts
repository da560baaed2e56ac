import type { Trace } from "../../core/model/index.js";
import { encodeArchive } from "./archive.js";
import { chatExamplesOf } from "./chat-examples.js";
import { csvHead, csvRow, sparseCsvRow } from "./csv.js";
import type { Exported } from "./exported.js";
import { encodeReview } from "./review.js";
import { type Piece, traceJson } from "./trace-json.js";
import { UNWRITTEN } from "./trace-line.js";

/**
 * A file is its head and then each trace's text, in pieces, of which a trace with nothing to give has none.
 * A format with a head is a table, and gets the names of the scores that are to have columns.
 */
export interface ExportEncoder {
  contentType: string;
  extension: string;
  head?(scoreNames: string[]): string;
  /** What can fail does so before the pieces are read. */
  encode(exported: Exported, scoreNames: string[]): Iterable<Piece>;
  /** Names a trace that could not be read, where the format has room for that. */
  unwritten(traceId: string, scoreNames: string[]): string;
}

/** No UTF-8 text holds this byte, so in a reply it can part a file of any format from a report on it. */
export const END_OF_FILE = 0xff;

const jsonLines = {
  contentType: "application/x-ndjson",
  extension: "jsonl",
  unwritten: (traceId: string) => `${JSON.stringify({ [UNWRITTEN]: traceId })}\n`,
};

export const EXPORT_FORMATS = ["jsonl", "archive", "csv", "chat"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export function* traceLine(trace: Trace): Generator<Piece> {
  yield* traceJson(trace);
  yield "\n";
}

export const EXPORTS: Record<ExportFormat, ExportEncoder> = {
  jsonl: {
    ...jsonLines,
    encode: ({ trace, review: { scores, falseAlarms } }) =>
      traceLine({ ...trace, ...encodeReview({ scores, falseAlarms }) }),
  },
  archive: { ...jsonLines, encode: ({ trace, summary, review }) => [...encodeArchive(trace, summary, review)] },
  csv: {
    contentType: "text/csv; charset=utf-8",
    extension: "csv",
    head: csvHead,
    encode: (exported, scoreNames) => [csvRow(exported, scoreNames)],
    unwritten: (id, scoreNames) => sparseCsvRow({ id, status: UNWRITTEN }, scoreNames),
  },
  chat: {
    ...jsonLines,
    encode: ({ trace }) => chatExamplesOf(trace).map((example) => `${JSON.stringify(example)}\n`),
    // A provider would refuse the whole file for one such line.
    unwritten: () => "",
  },
};
