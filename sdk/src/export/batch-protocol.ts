import type { RedactionMode, Span, TraceHeader } from "../../../core/model/index.js";
import { BATCH_PATH, BATCH_VERSION, isJsonObject, MAX_BATCH_WEIGHT, SCORES_PATH } from "../../../core/model/index.js";
import type { Encoded, Outbound, Protocol } from "./entry.js";
import { JsonWriter } from "./json-writer.js";
import { PayloadWriter } from "./payload-writer.js";

const BYTES_PER_RECORD = 250;
const MAX_SCORES = 100;

/** One member of a batch's `traces`. Its list of spans is open until its header or the next part closes it. */
interface Part {
  id: string;
  redaction: RedactionMode | undefined;
  isOpen: boolean;
}

/** Tellwatch's own protocol: see `Batch`. */
export const BATCH_PROTOCOL: Protocol = {
  sendsRunning: true,
  encode: (entries, maxBytes) =>
    entries[0]?.type === "score" ? encodeScores(entries) : encodeBatch(entries, maxBytes),
  isRetryable: (status) => status === 408 || status === 429 || status >= 500,
  refusedIn(answer) {
    const rejected = isJsonObject(answer) && Array.isArray(answer.rejected) ? answer.rejected : [];
    return rejected.reduce<number>((sum, entry) => sum + ((isJsonObject(entry) && Number(entry.spans)) || 1), 0);
  },
};

/** Scores come after the spans that they are sent with, so every entry here is one. */
function encodeScores(entries: Outbound[]): Encoded {
  const scores = entries.slice(0, MAX_SCORES).map(({ record }) => record);
  return { path: SCORES_PATH, body: Buffer.from(JSON.stringify({ scores })), taken: scores.length };
}

function encodeBatch(entries: Outbound[], maxBytes: number): Encoded {
  const payloads = new PayloadWriter();
  const { shared } = payloads;
  const expectedBytes = entries.reduce((sum, { weight }) => sum + weight + BYTES_PER_RECORD, 0);
  const body = new JsonWriter(Math.min(expectedBytes, maxBytes));
  body.raw(`{"version":${BATCH_VERSION},"traces":[`);
  let part: Part | undefined;
  let limit = maxBytes;
  let taken = 0;
  let weight = 0;
  for (const entry of entries) {
    if (entry.type === "score") break;
    const bodyBefore = body.length;
    const sharedBefore = shared.length;
    const next = writeEntry(body, payloads, entry, part);
    weight += entry.weight;
    // A long history that fills a batch is followed by calls that add little to it, and they should share it.
    if (taken === 0) limit = Math.max(maxBytes, (body.length + shared.length) * 1.25);
    else if (body.length + shared.length > limit || weight > MAX_BATCH_WEIGHT) {
      body.length = bodyBefore;
      shared.length = sharedBefore;
      break;
    }
    part = next;
    taken++;
  }
  body.raw(`${part?.isOpen ? "]}" : ""}],"shared":[`);
  body.append(shared.bytes());
  body.raw("]}");
  return { path: BATCH_PATH, body: body.bytes(), taken };
}

/** Writes the entry into the last part, or into a new one, and returns that part. */
function writeEntry(
  body: JsonWriter,
  payloads: PayloadWriter,
  entry: Exclude<Outbound, { type: "score" }>,
  last: Part | undefined,
): Part {
  const id = entry.type === "span" ? entry.record.traceId : entry.record.id;
  const { redaction } = entry.type === "span" ? entry : entry.record;
  const continues = last?.isOpen && last.id === id && last.redaction === redaction;
  if (!continues) {
    if (last) body.raw(last.isOpen ? "]}," : ",");
    body.opening({ id, redaction });
    body.raw(',"spans":[');
  }
  if (entry.type === "span") {
    if (continues) body.raw(",");
    writeSpan(body, payloads, entry.record);
  } else {
    body.raw('],"header":');
    writeHeader(body, payloads, entry.record);
    body.raw("}");
  }
  return { id, redaction, isOpen: entry.type === "span" };
}

function writeSpan(body: JsonWriter, payloads: PayloadWriter, span: Span): void {
  const isModelCall = span.kind === "llm_call";
  body.opening({
    id: span.id,
    parentId: span.parentId ?? undefined,
    kind: span.kind,
    name: span.name,
    startTime: span.startTime,
    endTime: span.endTime,
    status: span.status,
    error: span.error ?? undefined,
    model: span.model,
    usage: span.usage ?? undefined,
    attributes: span.attributes,
  });
  body.raw(',"input":');
  payloads.write(body, span.input, isModelCall ? "request" : undefined);
  body.raw(',"output":');
  payloads.write(body, span.output, isModelCall ? "response" : undefined);
  body.raw("}");
}

function writeHeader(body: JsonWriter, payloads: PayloadWriter, header: TraceHeader): void {
  body.opening({ ...header, id: undefined, redaction: undefined, input: undefined, output: undefined });
  body.raw(',"input":');
  payloads.write(body, header.input);
  body.raw(',"output":');
  payloads.write(body, header.output);
  body.raw("}");
}
