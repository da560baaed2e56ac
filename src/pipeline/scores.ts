import type { NewScore, Score } from "../store/types.js";
import type { Context } from "./context.js";
import { loadProject } from "./settings.js";

/** Stores all or none, with ids, names and comments redacted. A score may come before its trace. */
export async function addScores(context: Context, project: string, scores: NewScore[]): Promise<Score[]> {
  const { redact, storedId } = await loadProject(context, project);
  const redacted = scores.map((score) => ({
    ...score,
    id: score.id === undefined ? undefined : storedId("score", score.id),
    name: score.name && (redact(score.name) as string),
    comment: redact(score.comment ?? null) as string | null,
  }));
  return context.store.putScores(project, redacted);
}
