import { DAY_MS, HOUR_MS } from "../../store/durations.js";
import type { Store } from "../../store/index.js";
import { unlessStuck } from "../../store/locks.js";
import type { EventRange } from "../../store/monitoring/types.js";
import type { EventReader, EventType, StoreEvent } from "../../store/types.js";
import { unlessDeleted } from "./sharing.js";

const PAGE = 500;
/** Spans may follow the end of their run and withdraw an issue, but an alert or a paid verdict cannot be taken back. */
const LATE_SPANS_MS = 5000;

/** Gives `handle` the next page of each project's events, which it is to move the reader past. True if more wait. */
export async function handleUnread(
  store: Store,
  reader: EventReader,
  types: EventType[],
  handle: (range: EventRange, events: StoreEvent[]) => Promise<void>,
): Promise<boolean> {
  const handlePage = async (project: string, from: number, last: number) => {
    const page = await store.readEvents(project, { after: from, types, limit: PAGE });
    const firstTooNew = page.find(({ time }) => time > Date.now() - LATE_SPANS_MS);
    const more = !firstTooNew && page.length === PAGE;
    const end = page.at(-1)?.seq ?? last;
    const to = firstTooNew ? firstTooNew.seq - 1 : more ? end : Math.max(end, last);
    const events = page.filter(({ seq }) => seq <= to);
    if (to > from) await handle({ project, from, to }, events);
    return more;
  };
  let more = false;
  for (const { project, from, last } of await store.unreadLogs(reader)) {
    if (await handlePage(project, from, last).catch(unlessStuck).catch(unlessDeleted)) more = true;
  }
  return more;
}

/**
 * Keeps the events about runs that had only just ended, so that importing or reanalysing old ones sets off nothing.
 * What happened over a day ago, while no server was running, is no longer news either.
 */
export async function liveOnly(store: Store, project: string, events: StoreEvent[]) {
  if (events.length === 0) return [];
  const ids = events.map(({ traceId }) => traceId);
  const runs = new Map((await store.monitoring.timedRuns(project, ids)).map((run) => [run.traceId, run]));
  return events.flatMap((event) => {
    const run = runs.get(event.traceId);
    const isLive = run && run.endTime > event.time - HOUR_MS && event.time > Date.now() - DAY_MS;
    return isLive ? { ...event, agent: run.agent } : [];
  });
}
