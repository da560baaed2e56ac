import { z } from "zod";
import { SharedTable, type Step, Unpacker } from "../../core/history/index.js";
import type { JsonObject, Trace } from "../../core/model/index.js";
import { type Decoded, FormatError, type Fragment } from "./fragment.js";
import { encodeReview, type Review } from "./review.js";
import { jsonObjectSchema, parseOrRefuse, sharedValuesSchema } from "./schemas.js";
import { decodeTraceLine } from "./trace-line.js";
import { unpackStep } from "./unpack.js";

// One line a run, which holds each message once: `{ format, version, summary, …its review, trace, shared }`.

const FORMAT = "tellwatch-archive";
const VERSION = 1;

const archiveSchema = z.object({
  version: z.literal(VERSION, `this Tellwatch reads version ${VERSION}`),
  trace: jsonObjectSchema,
  shared: sharedValuesSchema,
});

export const isArchive = (value: JsonObject) => value.format === FORMAT;

/** `summary` is for whoever reads the file: an import analyses the run again. */
export function* encodeArchive(
  { spans, ...header }: Trace,
  summary: object | undefined,
  review: Review,
): Generator<string> {
  const table = new SharedTable();
  const [packedHeader, packedSpans] = [table.pack(header), spans.map((span) => table.pack(span))];
  const trace = { ...packedHeader.value, spans: packedSpans.map(({ value }) => value) };
  const line = { format: FORMAT, version: VERSION, summary, ...encodeReview(review), trace };
  yield `${JSON.stringify(line).slice(0, -1)},"shared":{`;
  const shared = table.take([packedHeader, ...packedSpans].flatMap(({ needs }) => needs));
  let separator = "";
  for (const index in shared) {
    yield `${separator}"${index}":${JSON.stringify(shared[index])}`;
    separator = ",";
  }
  yield "}}\n";
}

/** A bad span spares the rest. */
export function decodeArchive(value: JsonObject): Decoded {
  const { trace, shared } = parseOrRefuse(archiveSchema, value, "archive");
  const { fragments, rejected } = decodeTraceLine(trace);
  const fragment = fragments[0] as Fragment;
  const unpacker = new Unpacker();
  unpacker.add(shared);
  const [fault] = unpackStep(fragment.header as Step, unpacker);
  if (fault) throw new FormatError(`not a valid archive: trace.${fault.field}: ${fault.reason}`);
  fragment.spans = fragment.spans.filter((span) => {
    const [fault] = unpackStep(span, unpacker);
    if (fault) rejected.push({ where: `span ${JSON.stringify(span.id)}: ${fault.field}`, reason: fault.reason });
    return !fault;
  });
  return { fragments, rejected };
}
