import type { Context } from "../context.js";
import { groupBy, rowsWhere } from "../database/rows.js";
import type { Chunk, ChunkRow, Sql } from "../database/schema.js";
import { hashOf } from "../hash.js";

// What a chunk's body holds is the pipeline's business.

const KEY_BYTES = 6;

export const spanKeyOf = (span: { id: string }) => hashOf(span.id);

export function spanKeysOf(spans: { id: string }[]): Buffer {
  const keys = Buffer.allocUnsafe(spans.length * KEY_BYTES);
  for (const [at, span] of spans.entries()) keys.writeUIntBE(spanKeyOf(span), at * KEY_BYTES, KEY_BYTES);
  return keys;
}

export function* spanKeysIn(keys: Buffer): Generator<number> {
  for (let at = 0; at < keys.length; at += KEY_BYTES) yield keys.readUIntBE(at, KEY_BYTES);
}

export const bytesOf = (chunks: Pick<Chunk, "bytes">[]) => chunks.reduce((sum, chunk) => sum + chunk.bytes, 0);
export const spanCountOf = (chunks: Pick<Chunk, "span_keys">[]) =>
  chunks.reduce((sum, chunk) => sum + chunk.span_keys.length / KEY_BYTES, 0);

const inOrder = (a: ChunkRow, b: ChunkRow) => a.seq - b.seq || a.first_span - b.first_span;

/** Each trace's chunks, in the order in which they were written. */
export async function chunksOf(db: Sql, project: string, traceIds: string[]) {
  const rows = await rowsWhere(db, "chunks", project, "trace_id", traceIds);
  return groupBy(rows.sort(inOrder), (row) => row.trace_id);
}

export const readChunks = ({ db }: Context, project: string, traceIds: string[]) => chunksOf(db.sql, project, traceIds);

/** Those that hold the first `count` spans of a trace that is stored as one fragment. Of any other trace, none. */
export async function readFirstChunks({ db }: Context, project: string, traceId: string, count: number) {
  const all = db.sql.selectFrom("chunks").where("project", "=", project).where("trace_id", "=", traceId);
  const fragments = await all.select("seq").where("first_span", "=", 0).limit(2).execute();
  if (fragments.length !== 1) return [];
  const chunks = await all.selectAll().where("first_span", "<", Math.max(count, 1)).execute();
  // More of the trace may have arrived between the two queries.
  return chunks.every(({ seq }) => seq === fragments[0]?.seq) ? chunks.sort(inOrder) : [];
}
