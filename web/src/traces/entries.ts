import type { Entry } from "../../../src/analysis/views/types.js";
import { useApi } from "../api/client.js";

const PAGE_SIZE = 40;

/** One entry of a trace's transcript, read with its neighbours unless it is among those already `known`. */
export function useEntry(traceId: string, revision: string, index: number | undefined, known: Entry[] = []) {
  const at = index ?? 0;
  const offset = at - (at % PAGE_SIZE);
  const { data, error } = useApi(
    "/traces/:id/view/entries",
    { id: traceId, offset, limit: PAGE_SIZE },
    { revision, enabled: index !== undefined && !known[at] },
  );
  return { entry: index === undefined ? undefined : (known[at] ?? data?.entries[at - offset]), error };
}
