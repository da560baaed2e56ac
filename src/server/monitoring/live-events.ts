import { groupBy } from "../../store/database/rows.js";
import { DAY_MS, HOUR_MS } from "../../store/durations.js";
import type { Store } from "../../store/index.js";
import type { Reader } from "../../store/monitoring/change.js";
import type { EventRange } from "../../store/monitoring/types.js";
import type { EventType, StoreEvent } from "../../store/types.js";

const PAGE = 500;
/** Spans may follow the end of their run and withdraw an issue, but an alert or a paid verdict cannot be taken back. */
const LATE_SPANS_MS = 5000;

export interface UnreadEvents {
  range: EventRange;
  byProject: Map<string, StoreEvent[]>;
  more: boolean;
}

/** The next page of the event log for this reader. Undefined when there is nothing to read yet. */
export async function unreadEvents(
  store: Store,
  reader: Reader,
  types: EventType[],
): Promise<UnreadEvents | undefined> {
  const from = await store.monitoring.cursor(reader);
  const last = await store.lastEventSeq();
  if (last <= from) return undefined;
  const page = await store.readEvents({ after: from, types, limit: PAGE });
  const firstTooNew = page.find(({ time }) => time > Date.now() - LATE_SPANS_MS);
  const more = !firstTooNew && page.length === PAGE;
  const end = page.at(-1)?.seq ?? last;
  const to = firstTooNew ? firstTooNew.seq - 1 : more ? end : Math.max(end, last);
  if (to === from) return undefined;
  const events = page.filter(({ seq }) => seq <= to);
  return { range: { from, to }, byProject: groupBy(events, ({ project }) => project), more };
}

/**
 * Keeps the events about runs that had only just ended, so that importing or reanalysing old ones sets off nothing.
 * What happened over a day ago, while no server was running, is no longer news either.
 */
export async function liveOnly(store: Store, project: string, events: StoreEvent[]) {
  const ids = events.map(({ traceId }) => traceId);
  const runs = new Map((await store.monitoring.timedRuns(project, ids)).map((run) => [run.traceId, run]));
  return events.flatMap((event) => {
    const run = runs.get(event.traceId);
    const isLive = run && run.endTime > event.time - HOUR_MS && event.time > Date.now() - DAY_MS;
    return isLive ? { ...event, agent: run.agent } : [];
  });
}
