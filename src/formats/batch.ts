import { z } from "zod";
import {
  BATCH_VERSION,
  isAllDollars,
  isJsonObject,
  type Json,
  type JsonObject,
  MAX_BATCH_WEIGHT,
  REDACTION_MODES,
  REFERENCE_KEY,
  setMember,
  WEIGHT_PER_VALUE,
} from "../../core/model/index.js";
import { type Decoded, FormatError, type Fragment, type Rejection } from "./fragment.js";
import { MAX_NESTING } from "./parse-json.js";
import {
  idSchema,
  jsonSchema,
  optional,
  parseOrRefuse,
  rejectionOf,
  spanSchema,
  traceHeaderSchema,
} from "./schemas.js";

const batchSchema = z.object({
  version: z.literal(BATCH_VERSION, `this server reads version ${BATCH_VERSION}`),
  shared: z.array(jsonSchema).default([]),
  traces: z.array(jsonSchema),
});

// These three read every record that the server takes in, so they are compiled.
const quickSpanSchema = z.compile(spanSchema);
const quickHeaderSchema = z.compile(traceHeaderSchema);
const partSchema = z.compile(
  z.object({
    id: idSchema,
    // A mode from a newer SDK is taken as none, so that the project's own policy is applied in full.
    redaction: optional(z.enum(REDACTION_MODES)).catch(undefined),
    header: optional(jsonSchema),
    spans: z.array(jsonSchema).default([]),
  }),
);

/** A payload with its references replaced, and what it would weigh and how deep it would nest if written out. */
interface Unpacked {
  value: Json;
  weight: number;
  depth: number;
}

/** Reads the body of `POST /api/v1/batches`. Spans that resend a message share one object for it. */
export function decodeBatch(body: unknown): Decoded {
  const { shared, traces } = parseOrRefuse(batchSchema, body, "batch");
  const reader = new RecordReader(shared);
  const fragments: Fragment[] = [];
  for (const [index, entry] of traces.entries()) {
    const where = `traces[${index}]`;
    const part = partSchema.safeParse(entry);
    if (!part.success) {
      reader.rejected.push(rejectionOf(part.error, where));
      continue;
    }
    const { id, redaction } = part.data;
    const header =
      part.data.header === undefined
        ? undefined
        : reader.read(quickHeaderSchema, part.data.header, { id, redaction }, `${where}.header`);
    const spans = part.data.spans.flatMap(
      (span, place) => reader.read(quickSpanSchema, span, { traceId: id }, `${where}.spans[${place}]`) ?? [],
    );
    if (!header && spans.length === 0) continue;
    fragments.push({ traceId: id, ...(header && { header }), spans, ...(redaction && { redaction }) });
  }
  return { fragments, rejected: reader.rejected };
}

class RecordReader {
  readonly rejected: Rejection[] = [];
  /** A shared value that is itself at fault costs only the records that refer to it. */
  readonly #shared: (Unpacked | undefined)[] = [];
  #weightLeft = MAX_BATCH_WEIGHT;

  constructor(shared: Json[]) {
    for (const value of shared) {
      const unpacked = this.#tryUnpack(value, true);
      this.#shared.push(typeof unpacked === "string" ? undefined : unpacked);
    }
  }

  read<Output extends { input: Json; output: Json }>(
    schema: z.ZodType<Output>,
    packed: Json,
    known: object,
    where: string,
  ): Output | undefined {
    const parsed = schema.safeParse(isJsonObject(packed) ? { ...packed, ...known } : packed);
    if (!parsed.success) return this.#reject(rejectionOf(parsed.error, where));
    let weight = 0;
    for (const field of ["input", "output"] as const) {
      const unpacked = this.#tryUnpack(parsed.data[field], false);
      if (typeof unpacked === "string") return this.#reject({ where: `${where}.${field}`, reason: unpacked });
      parsed.data[field] = unpacked.value;
      weight += unpacked.weight;
    }
    if (weight > this.#weightLeft) {
      const reason = `with its references written out, the batch is over the limit of ${MAX_BATCH_WEIGHT >> 20} MiB`;
      return this.#reject({ where, reason });
    }
    this.#weightLeft -= weight;
    return parsed.data;
  }

  #reject(rejection: Rejection): undefined {
    this.rejected.push(rejection);
  }

  /** The reason, where the payload cannot be unpacked. */
  #tryUnpack(packed: Json, isShared: boolean): Unpacked | string {
    const unpacker = new Unpacker(this.#shared, isShared);
    try {
      return { value: unpacker.unpack(packed, 0), weight: unpacker.weight, depth: unpacker.depth };
    } catch (error) {
      if (error instanceof FormatError) return error.message;
      throw error;
    }
  }
}

/** Walks only what the body holds, never what a reference stands for, so its work is bounded by the body's size. */
class Unpacker {
  weight = 0;
  depth = 0;

  constructor(
    private readonly shared: (Unpacked | undefined)[],
    private readonly takesOnlyStrings: boolean,
  ) {}

  unpack(packed: Json, depth: number): Json {
    this.#reach(depth);
    if (isJsonObject(packed) && Object.hasOwn(packed, REFERENCE_KEY)) return this.#follow(packed[REFERENCE_KEY], depth);
    this.weight += WEIGHT_PER_VALUE + (typeof packed === "string" ? packed.length : 0);
    if (Array.isArray(packed)) return packed.map((item) => this.unpack(item, depth + 1));
    return isJsonObject(packed) ? this.#object(packed, depth) : packed;
  }

  #object(packed: JsonObject, depth: number): JsonObject {
    const members: JsonObject = {};
    for (const packedKey in packed) {
      const key = isAllDollars(packedKey) ? packedKey.slice(1) : packedKey;
      setMember(members, key, this.unpack(packed[packedKey] as Json, depth + 1));
      this.weight += key.length;
    }
    return members;
  }

  #follow(index: Json | undefined, depth: number): Json {
    const target = typeof index === "number" ? this.shared[index] : undefined;
    if (!target || (this.takesOnlyStrings && typeof target.value !== "string")) {
      throw new FormatError("it refers to a shared value that is missing or not valid");
    }
    this.#reach(depth + target.depth);
    this.weight += target.weight;
    return target.value;
  }

  #reach(depth: number): void {
    if (depth > MAX_NESTING) throw new FormatError(`it is nested more than ${MAX_NESTING} levels deep`);
    this.depth = Math.max(this.depth, depth);
  }
}
