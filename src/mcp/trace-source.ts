import type { Issue, IssueDetail, IssueQuery, Score, StoredTrace, TracePage, TraceQuery } from "../store/types.js";

/** One project's traces and issues, to read, from a database or from a server. What is not there is thrown. */
export interface TraceSource {
  listTraces(query: TraceQuery): Promise<TracePage>;
  getTrace(id: string): Promise<Pick<StoredTrace, "trace" | "summary">>;
  listScores(traceId: string): Promise<Score[]>;
  listIssues(query: Pick<IssueQuery, "status" | "limit">): Promise<Issue[]>;
  getIssue(id: string): Promise<IssueDetail>;
}

/** Up to `limit` summaries. A search for a phrase can give short pages, so it may take several. */
export async function findTraces(source: TraceSource, query: TraceQuery & { limit: number }): Promise<TracePage> {
  const found: TracePage = { traces: [], nextCursor: query.cursor ?? null };
  do {
    const limit = Math.min(query.limit - found.traces.length, 1000);
    const page = await source.listTraces({ q: query.q, limit, cursor: found.nextCursor ?? undefined });
    found.traces.push(...page.traces);
    found.nextCursor = page.nextCursor;
  } while (found.nextCursor !== null && found.traces.length < query.limit);
  return found;
}
