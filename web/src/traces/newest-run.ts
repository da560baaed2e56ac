import { useApi } from "../api/client.js";

/** Experiments count towards neither the overview nor issues. */
export const NO_EXPERIMENTS = "-is:experiment";

/** When the newest run that matches `q` started: null if there is none, and undefined until that is known. */
export function useNewestRun(q = "", everyMs?: number) {
  const query = useApi("/traces", { q: `${q} ${NO_EXPERIMENTS}`, limit: 1 }, { everyMs });
  return { query, time: query.data && (query.data.traces[0]?.startTime ?? null) };
}
