import type { z } from "zod";
import { isJsonObject, type JsonObject, type Span } from "../../core/model/index.js";
import { type Decoded, FormatError, fragmentOf } from "./fragment.js";
import { parseEach, parseOrRefuse, spanSchema, traceHeaderSchema } from "./schemas.js";
import { keepListedOrder } from "./span-order.js";

/** An end before the start is most often a time in another unit, so neither can be trusted. */
const inOrder = <Step extends Pick<Span, "startTime" | "endTime">>(schema: z.ZodType<Step>) =>
  schema.refine(({ startTime, endTime }) => (endTime ?? startTime) >= startTime, {
    path: ["endTime"],
    message: "is before startTime; both are milliseconds since 1970",
  });
const [timedHeader, timedSpan] = [inOrder(traceHeaderSchema), inOrder(spanSchema)];

/** A `Trace` as `tellwatch export` writes it. A bad span spares the rest. */
export function decodeTraceLine(value: JsonObject): Decoded {
  const header = parseOrRefuse(timedHeader, value, "trace");
  if (!Array.isArray(value.spans)) throw new FormatError("not a valid trace: spans must be a list");
  const own = value.spans.map((span) => (isJsonObject(span) ? { ...span, traceId: header.id } : span));
  const { accepted, rejected } = parseEach(timedSpan, own, "spans");
  const fragment = fragmentOf({ ...header, spans: keepListedOrder(accepted) });
  // A run that ended with no times was a transcript, and still cannot be merged with another.
  const exclusive = header.endTime === null && header.status !== "running";
  return { fragments: [{ ...fragment, ...(exclusive && { exclusive }) }], rejected };
}

/** The key of the line that an export writes for a run that it could not read. Its value is the run's id. */
export const UNWRITTEN = "unwrittenTrace";
