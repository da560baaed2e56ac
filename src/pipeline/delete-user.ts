import type { Context } from "./context.js";
import { loadTrace } from "./load.js";
import { isMaskedId, masksOf } from "./masked-ids.js";
import { loadProject } from "./settings.js";

/** Takes the id as the app sent it or as it is stored, and returns how many traces were deleted. */
export async function deleteUser(context: Context, project: string, userId: string): Promise<number> {
  const { store } = context;
  const { spellingsOf, storedId, salt } = await loadProject(context, project);
  const spellings = spellingsOf("user", userId);
  const isMask = masksOf(userId, salt, (id) => storedId("user", id));
  // Given as it is shown, it also stands for the original, which a more lenient policy may have stored.
  const isOriginal = (stored: string) => isMaskedId(userId) && storedId("user", stored) === userId;
  return store.deleteTracesOfUser(
    project,
    (stored) => spellings.includes(stored) || isMask(stored) || isOriginal(stored),
    async (id) => (await loadTrace(store, project, id))?.userId,
  );
}
