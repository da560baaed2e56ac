import type { Trace } from "../../../core/model/index.js";
import { assembleTrace, mergeHeader } from "../../formats/assemble.js";
import { groupBy, rowsWhere } from "../database/rows.js";
import type { ChunkRow, Sql } from "../database/schema.js";
import { type Chunk, decodeFragments, encodeFragment, type StoredFragment } from "./chunks.js";

const inOrder = (a: ChunkRow, b: ChunkRow) => a.seq - b.seq || a.first_span - b.first_span;

/** Each trace's chunks, ready to decode. */
export async function readChunks(db: Sql, project: string, traceIds: string[]): Promise<Map<string, ChunkRow[]>> {
  const rows = await rowsWhere(db, "chunks", project, "trace_id", traceIds);
  return groupBy(rows.sort(inOrder), (row) => row.trace_id);
}

export async function loadTrace(db: Sql, project: string, traceId: string): Promise<Trace | undefined> {
  const [chunks] = (await readChunks(db, project, [traceId])).values();
  return chunks && assembleTrace(decodeFragments(chunks));
}

/** The trace with only its first spans. Once it has been merged, the pages after them are not read. */
export async function loadStart(db: Sql, project: string, traceId: string, count: number): Promise<Trace | undefined> {
  const chunks = await db
    .selectFrom("chunks")
    .selectAll()
    .where("project", "=", project)
    .where("trace_id", "=", traceId)
    .where("first_span", "<", Math.max(count, 1))
    .execute();
  const [merged] = new Set(chunks.map((chunk) => chunk.seq)).size === 1 ? decodeFragments(chunks.sort(inOrder)) : [];
  const trace = merged?.assembled
    ? { ...merged.assembled, spans: merged.spans }
    : await loadTrace(db, project, traceId);
  return trace && { ...trace, spans: trace.spans.slice(0, count) };
}

/** One fragment to stand for all of a trace's chunks up to `seq`, with each span and message once. */
export interface Merge {
  seq: number;
  chunks: Chunk[];
}

export function mergeOf(
  stored: ChunkRow[],
  fragments: StoredFragment[],
  { spans, ...assembled }: Trace,
): Merge | undefined {
  if (fragments.length === 1 && (stored.length === 1 || fragments[0]?.assembled)) return undefined;
  const headers = fragments.flatMap((fragment) => fragment.header ?? []);
  const [redaction, ...otherModes] = new Set(fragments.map((fragment) => fragment.redaction));
  const chunks = encodeFragment({
    traceId: assembled.id,
    ...(headers.length > 0 && { header: headers.reduce(mergeHeader) }),
    ...(redaction && otherModes.length === 0 && { redaction }),
    assembled,
    spans,
  });
  return { seq: stored.at(-1)?.seq ?? 0, chunks };
}
