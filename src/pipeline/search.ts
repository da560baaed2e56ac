import type { Completions, TracePage, TraceQuery } from "../store/types.js";
import type { Context } from "./context.js";
import { loadTrace } from "./load.js";
import { loadProject } from "./settings.js";

/** The analysed traces that match, newest first. */
export async function listTraces(context: Context, project: string, query: TraceQuery = {}): Promise<TracePage> {
  const { store } = context;
  const { spellingsOf, catalog } = await loadProject(context, project);
  const detectors = catalog.map(({ name }) => name);
  return store.searchTraces(
    { project, detectors, spellingsOf, loadTrace: (id) => loadTrace(store, project, id) },
    query,
  );
}

/** What could stand where the caret is. The line may be unfinished or wrong. */
export async function completeSearch(
  context: Context,
  project: string,
  line: string,
  caret?: number,
): Promise<Completions> {
  return context.store.searchCompletions(project, (await loadProject(context, project)).catalog, line, caret);
}

/** Takes the id as the app sent it or as it is stored, and returns how many traces were deleted. */
export async function deleteUser(context: Context, project: string, userId: string): Promise<number> {
  const { store } = context;
  const ids = (await loadProject(context, project)).spellingsOf("user", userId);
  return store.deleteTracesOfUser(project, ids, async (id) => (await loadTrace(store, project, id))?.userId);
}
