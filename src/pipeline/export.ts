import type { ExportEncoder } from "../formats/exports.js";
import { inChunks, type Piece } from "../formats/trace-json.js";
import { StoreUnavailableError } from "../store/errors.js";
import type { Context } from "./context.js";
import { getTrace } from "./read.js";
import { listTraces } from "./search.js";

export interface ExportRequest {
  q?: string | undefined;
  encoder: ExportEncoder;
  /** Told of each run that is left out, because it could not be read or written. */
  onUnwritten(traceId: string, error: unknown): void;
}

/**
 * The file of every match, newest first, with one run in memory at a time. The runs that are left out are named at its
 * end. A mistake in the search is thrown before anything is written.
 */
export async function exportTraces(context: Context, project: string, { q, encoder, onUnwritten }: ExportRequest) {
  const pageAt = (cursor?: string) => listTraces(context, project, { q, cursor, limit: 200 });
  const first = await pageAt();
  async function* runs(): AsyncGenerator<Iterable<Piece>> {
    const unwritten: string[] = [];
    const piecesOf = async (id: string) => {
      try {
        const stored = await getTrace(context, project, id);
        return stored ? encoder.encode(stored) : [];
      } catch (error) {
        if (error instanceof StoreUnavailableError) throw error;
        onUnwritten(id, error);
        unwritten.push(id);
        return [];
      }
    };
    yield [encoder.head];
    for (
      let page: typeof first | undefined = first;
      page;
      page = page.nextCursor ? await pageAt(page.nextCursor) : undefined
    ) {
      for (const { id } of page.traces) yield await piecesOf(id);
    }
    yield unwritten.map(encoder.unwritten);
  }
  return inChunks(runs());
}
