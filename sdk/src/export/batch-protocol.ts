import {
  lacking,
  type Packed,
  type SharedValue,
  type TableLink,
  totalWeight,
  valuesOf,
} from "../../../core/history/index.js";
import {
  BATCH_PATH,
  BATCH_VERSION,
  isJsonObject,
  type Json,
  MAX_BATCH_WEIGHT,
  SCORES_PATH,
  type Span,
  type TraceHeader,
  valueAt,
} from "../../../core/model/index.js";
import { type Encoded, errorWeight, type Outbound, type Protocol, type Source, type Step } from "./entry.js";
import { RunTable } from "./run-table.js";

const BYTES_PER_RECORD = 250;
const MAX_SCORES = 100;

/** One member of a batch's `traces`: what it holds of one run. */
interface Part {
  table: RunTable;
  steps: Step[];
  /** Those that the server lacks. */
  shared: Set<SharedValue>;
  link?: TableLink | undefined;
}

/** Tellwatch's own protocol, which docs/api.md describes. */
export const BATCH_PROTOCOL: Protocol = {
  sendsRunning: true,
  admit(step, maxBytes) {
    step.source.table ??= new RunTable();
    const { table } = step.source;
    // Or its history would be written as a slice of the one that was too large.
    if (step.wasCut) table.forgetLists();
    const { packed, fits } = table.admit(step.record, maxBytes - errorWeight(step.record));
    step.packed = packed;
    return fits;
  },
  encode: (entries, maxBytes) =>
    entries[0]?.type === "score" ? encodeScores(entries) : encodeBatch(entries, maxBytes),
  isRetryable: (status) => status === 408 || status === 429 || status >= 500,
};

function refusedIn(answer: Json | undefined): number {
  const rejected = isJsonObject(answer) && Array.isArray(answer.rejected) ? answer.rejected : [];
  return rejected.reduce<number>((sum, entry) => sum + ((isJsonObject(entry) && Number(entry.spans)) || 1), 0);
}

/** Scores come after the spans that they are sent with, so every entry here is one. */
function encodeScores(entries: Outbound[]): Encoded {
  const scores = entries.slice(0, MAX_SCORES).map(({ record }) => record);
  const body = Buffer.from(JSON.stringify({ scores }));
  return { path: SCORES_PATH, body, taken: scores.length, settle: (answer) => ({ refused: refusedIn(answer) }) };
}

/** The first entries, by their runs, up to about `maxBytes`. */
function partsOf(entries: Outbound[], maxBytes: number): { parts: Part[]; bytes: number } {
  const parts: Part[] = [];
  const latest = new Map<Source, Part>();
  let bytes = 0;
  let limit = maxBytes;
  let takenBytes = 0;
  let writtenOut = 0;
  for (const step of entries) {
    if (step.type === "score") break;
    const { needs, weight } = step.packed as Packed<unknown>;
    const last = latest.get(step.source);
    const goesOn = last && last.steps[0]?.redaction === step.redaction;
    const part = goesOn ? last : { table: step.source.table as RunTable, steps: [], shared: new Set<SharedValue>() };
    const added = needs.length > 0 ? lacking(needs, part.table.held, part.shared) : [];
    bytes += BYTES_PER_RECORD + weight + errorWeight(step.record) + totalWeight(added);
    writtenOut += weight + totalWeight(needs);
    // A long history that fills a batch is followed by calls that add little to it, and they should share it.
    if (parts.length === 0) limit = Math.max(maxBytes, bytes * 1.25);
    else if (bytes > limit || writtenOut > MAX_BATCH_WEIGHT) break;
    if (!goesOn) latest.set(step.source, parts[parts.push(part) - 1] as Part);
    part.steps.push(step);
    takenBytes = bytes;
    for (const value of added) part.shared.add(value);
  }
  return { parts, bytes: takenBytes };
}

function wireFormOf(part: Part) {
  const { table, steps, shared } = part;
  const spans: Partial<Span>[] = [];
  let header: TraceHeader | undefined;
  let id = "";
  for (const step of steps) {
    id = step.type === "span" ? step.record.traceId : step.record.id;
    if (step.type === "trace") header = step.packed?.value as TraceHeader;
    else spans.push(withoutDefaults(step.packed?.value as Span));
  }
  const isWhole = header !== undefined && header.status !== "running" && table.held.size === 0;
  part.link = isWhole ? undefined : table.link;
  return { id, redaction: steps[0]?.redaction, table: part.link, header, spans, shared: valuesOf(shared) };
}

const withoutDefaults = (span: Span) => ({
  id: span.id,
  parentId: span.parentId ?? undefined,
  kind: span.kind,
  name: span.name,
  startTime: span.startTime,
  endTime: span.endTime,
  status: span.status,
  input: span.input,
  output: span.output,
  error: span.error ?? undefined,
  model: span.model,
  usage: span.usage ?? undefined,
  attributes: span.attributes,
});

function encodeBatch(entries: Outbound[], maxBytes: number): Encoded {
  const { parts, bytes } = partsOf(entries, maxBytes);
  const taken = parts.reduce((sum, { steps }) => sum + steps.length, 0);
  const body = Buffer.from(JSON.stringify({ version: BATCH_VERSION, traces: parts.map(wireFormOf) }));
  // A weight counts characters, and one may take several bytes.
  if (body.length > Math.max(maxBytes, bytes) * 1.1 && taken > 1)
    return encodeBatch(entries.slice(0, taken >> 1), maxBytes);
  const settle = (answer: Json | undefined) => {
    const again: Outbound[] = [];
    for (const { table, link, shared, steps } of parts) {
      const state = link && valueAt(answer, "tables", link.id);
      if (state === "open") table.acknowledge(shared, link);
      else table.restart();
      if (state === "unknown" && link?.continues) again.push(...steps);
    }
    return { refused: refusedIn(answer), again };
  };
  return { path: BATCH_PATH, body, taken, settle };
}
