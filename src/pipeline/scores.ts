import type { NewScore, Score } from "../store/types.js";
import type { Context } from "./context.js";
import { loadProject } from "./settings.js";
import { storedTraceId, withoutAddress } from "./trace-ids.js";

/** Stores all or none, with ids, names and comments redacted. A score may come before its trace. */
export async function addScores(context: Context, project: string, scores: NewScore[]): Promise<Score[]> {
  const loaded = await loadProject(context, project);
  const { redact, storedId } = loaded;
  const redacted: NewScore[] = [];
  for (const score of scores) {
    redacted.push({
      ...score,
      id: score.id === undefined ? undefined : storedId("score", score.id),
      traceId: await storedTraceId(context, project, score.traceId),
      spanId: score.spanId && withoutAddress(loaded, score.spanId),
      name: score.name && (redact(score.name) as string),
      comment: redact(score.comment ?? null) as string | null,
    });
  }
  return context.store.putScores(project, redacted);
}
