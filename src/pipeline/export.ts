import { END_OF_FILE, EXPORTS, type ExportEncoder } from "../formats/exports.js";
import { inChunks, type Piece } from "../formats/trace-json.js";
import { StoreUnavailableError } from "../store/errors.js";
import type { Context } from "./context.js";
import { getTrace } from "./read.js";
import { reviewsOf } from "./reviews.js";
import { listTraces } from "./search.js";

const MOST_SCORE_COLUMNS = 100;

export interface ExportRequest {
  q?: string | undefined;
  encoder: ExportEncoder;
  /** Told of each run that is left out, because it could not be read or written. */
  onUnwritten(traceId: string, error: unknown): void;
  /** After the file come `END_OF_FILE` and `{ unwritten }`, the ids of those runs. */
  report?: boolean | undefined;
}

/**
 * The file of every match, newest first, with one run in memory at a time. The runs that are left out are named at its
 * end. A mistake in the search is thrown before anything is written.
 */
export async function exportTraces(context: Context, project: string, request: ExportRequest) {
  const { q, encoder, onUnwritten, report } = request;
  const pageAt = (cursor?: string) => listTraces(context, project, { q, cursor, limit: 200 });
  const first = await pageAt();
  const scoreNames = encoder.head ? await context.store.scoreNames(project, MOST_SCORE_COLUMNS) : [];
  const unwritten: string[] = [];
  async function* runsOf(ids: string[]): AsyncGenerator<Iterable<Piece>> {
    const reviewOf = await reviewsOf(context, project, ids);
    const piecesOf = async (id: string) => {
      try {
        const stored = await getTrace(context, project, id);
        return stored ? encoder.encode({ ...stored, review: reviewOf(id) }, scoreNames) : [];
      } catch (error) {
        if (error instanceof StoreUnavailableError) throw error;
        onUnwritten(id, error);
        unwritten.push(id);
        return [];
      }
    };
    for (const id of ids) yield await piecesOf(id);
  }
  async function* file(): AsyncGenerator<Iterable<Piece>> {
    yield [encoder.head?.(scoreNames) ?? ""];
    for (
      let page: typeof first | undefined = first;
      page;
      page = page.nextCursor ? await pageAt(page.nextCursor) : undefined
    ) {
      yield* runsOf(page.traces.map(({ id }) => id));
    }
    yield unwritten.map((id) => encoder.unwritten(id, scoreNames));
    if (report) yield [Uint8Array.of(END_OF_FILE), JSON.stringify({ unwritten })];
  }
  return inChunks(file());
}

/** One run as an archive. Undefined if there is no such run. */
export async function archiveOf(context: Context, project: string, id: string) {
  const stored = await getTrace(context, project, id);
  if (!stored) return undefined;
  const review = (await reviewsOf(context, project, [stored.trace.id]))(stored.trace.id);
  return inChunks([EXPORTS.archive.encode({ ...stored, review }, [])]);
}
