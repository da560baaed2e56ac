import type { Trace, TraceSink } from "../../core/model/index.js";
import type { Summary } from "../analysis/summary.js";

/** One project of a database, for programs. It is narrower than the store, because what it offers is kept for good. */
export interface TraceStore {
  /** Redacts, stores and analyses a trace. Give it to `run` as the sink; `close` waits for it. */
  sink: TraceSink;
  saveTrace(trace: Trace): Promise<void>;
  getTrace(id: string): Promise<{ trace: Trace; summary: Summary } | undefined>;
  /** Newest first. `q` is a search line. */
  listTraces(query?: {
    q?: string;
    limit?: number;
    cursor?: string;
  }): Promise<{ traces: Summary[]; nextCursor: string | null }>;
  close(): Promise<void>;
}

/** `location` is a SQLite file, which is made if it is missing, or a postgres:// URL. The project must exist. */
export async function openTraceStore(
  location: string,
  { project = "default" }: { project?: string } = {},
): Promise<TraceStore> {
  // Loaded now rather than with the package, so that an app which only traces pays for no database.
  const pipeline = await (await import("./index.js")).openPipeline(location);
  await pipeline.getSettings(project).catch(async (error) => {
    await pipeline.close();
    throw error;
  });
  let saving: Promise<unknown> = Promise.resolve();
  const saveTrace = (trace: Trace) => {
    const saved = saving.then(() => pipeline.saveTrace(trace, project));
    saving = saved.catch(() => {});
    return saved;
  };
  return {
    sink: saveTrace,
    saveTrace,
    async getTrace(id) {
      const stored = await saving.then(() => pipeline.getTrace(project, id));
      return stored && { trace: stored.trace, summary: stored.summary };
    },
    listTraces: (query = {}) => saving.then(() => pipeline.listTraces(project, query)),
    close: () => saving.then(() => pipeline.close()),
  };
}
