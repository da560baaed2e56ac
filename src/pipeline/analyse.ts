import { StoreUnavailableError } from "../store/errors.js";
import type { Context } from "./context.js";
import { examine, givenUp } from "./examine.js";
import { findProject, loadProject } from "./settings.js";

const MOST_ATTEMPTS = 4;

export interface AnalysisStep {
  analysed: number;
  /** Traces whose analysis threw or kept ending the process. They are listed, with `analysisFailed`. */
  failed: { project: string; traceId: string; error: string }[];
  /** Others were waiting. If not, a pause lets the next ones gather: a batch costs far less than its traces one by one. */
  more: boolean;
}

/** Claims and analyses one batch of the traces that are due. Any number of servers may call it at once. */
export async function analysePending(context: Context): Promise<AnalysisStep> {
  const { store } = context;
  const claim = await store.claimDue();
  if (!claim) return { analysed: 0, failed: [], more: false };
  const { project, rows, more } = claim;
  const ids = rows.map((row) => row.trace_id);
  try {
    const loaded = await findProject(context, project);
    // These arrived while their project was being deleted.
    if (!loaded) await store.removeTraces(project, ids);
    if (!loaded || rows.length === 0) return { analysed: 0, failed: [], more: true };
    const isHopeless = rows.every((row) => row.attempts > MOST_ATTEMPTS);
    const analyses = isHopeless ? rows.map(givenUp) : await examine(context, project, loaded, rows);
    await store.commitAnalyses(project, analyses);
    const failed = analyses.flatMap(({ row, failure }) =>
      failure === undefined ? [] : { project, traceId: row.trace_id, error: failure },
    );
    return { analysed: analyses.length, failed, more };
  } catch (error) {
    if (error instanceof StoreUnavailableError) await store.unclaim(project, ids).catch(() => {});
    throw error;
  }
}

/** Analyses until nothing is due, and returns how many traces that was. */
export async function analyseAll(context: Context): Promise<number> {
  let analysed = 0;
  for (let more = true; more; ) {
    const step = await analysePending(context);
    analysed += step.analysed;
    // An analysis can make its trace due again.
    more = step.more || step.analysed > 0;
  }
  return analysed;
}

/** Analyses one trace now, whether or not it is due or claimed. */
export async function analyseNow(context: Context, project: string, traceId: string) {
  const loaded = await loadProject(context, project);
  const rows = await context.store.traceRows(project, [traceId]);
  await context.store.commitAnalyses(project, await examine(context, project, loaded, rows));
}
