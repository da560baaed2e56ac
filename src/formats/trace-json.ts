import { isJsonObject, type Json, type JsonObject, type Trace } from "../../core/model/index.js";

export type Piece = string | Uint8Array;

const CHUNK_BYTES = 1 << 20;

/** The repeats in a run this short cost less than avoiding them. */
const FEW_SPANS = 20;

/**
 * The same text as `JSON.stringify` gives, in pieces. Each model call repeats its history there, which for a long run
 * is more than a string can hold, so each message is encoded once and its bytes are given again.
 */
export function* traceJson({ spans, ...header }: Trace): Generator<Piece> {
  const encoded = new WeakMap<object, Uint8Array>();
  function* listJson([first, ...rest]: JsonObject[]): Generator<Piece> {
    yield `[${JSON.stringify(first)}`;
    for (const item of rest) {
      const bytes = encoded.get(item) ?? Buffer.from(`,${JSON.stringify(item)}`);
      encoded.set(item, bytes);
      yield bytes;
    }
    yield "]";
  }
  function* valueJson(value: Json, levels: number): Generator<Piece> {
    if (Array.isArray(value) && value.length > 1 && value.every(isJsonObject)) return yield* listJson(value);
    if (levels === 0 || !isJsonObject(value)) return yield JSON.stringify(value);
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    for (const [index, [key, member]] of members.entries()) {
      yield `${index === 0 ? "{" : ","}${JSON.stringify(key)}:`;
      yield* valueJson(member, levels - 1);
    }
    yield members.length === 0 ? "{}" : "}";
  }
  yield `${JSON.stringify(header).slice(0, -1)},"spans":[`;
  for (const [index, span] of spans.entries()) {
    if (index > 0) yield ",";
    if (spans.length <= FEW_SPANS) yield JSON.stringify(span);
    else yield* valueJson(span as unknown as JsonObject, 4);
  }
  yield "]}";
}

/** Not `Buffer.concat`: a small result of that shares its memory, and so cannot be handed to another thread. */
export function joinBytes(pieces: Uint8Array[], size: number): Uint8Array<ArrayBuffer> {
  const whole = Buffer.allocUnsafeSlow(size);
  let at = 0;
  for (const bytes of pieces) {
    whole.set(bytes, at);
    at += bytes.length;
  }
  return whole;
}

/** Joins pieces, most of them tiny, into chunks that are worth a write. Each chunk has memory of its own. */
export async function* inChunks(
  source: AsyncIterable<Iterable<Piece>> | Iterable<Iterable<Piece>>,
): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  const held: Uint8Array[] = [];
  let size = 0;
  for await (const pieces of source) {
    for (const piece of pieces) {
      const bytes = typeof piece === "string" ? Buffer.from(piece) : piece;
      held.push(bytes);
      size += bytes.length;
      if (size < CHUNK_BYTES) continue;
      yield joinBytes(held.splice(0), size);
      size = 0;
    }
  }
  if (size > 0) yield joinBytes(held, size);
}
