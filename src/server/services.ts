import type { Pipeline } from "../pipeline/index.js";
import type { Store } from "../store/index.js";
import type { Limits } from "./limits.js";
import type { Log } from "./log.js";

/** What handlers and background jobs work with. Each worker thread has its own. */
export interface Services {
  pipeline: Pipeline;
  /** The pipeline's. */
  store: Store;
  log: Log;
  limits: Limits;
  /** The only way to call a URL that a user set. See outbound.ts. */
  fetch: typeof fetch;
  /** Throws a 400 when `fetch` would refuse this URL for what it says, so that a setting fails when it is saved. */
  checkUrl(url: string): void;
  /** Where people reach this server, for links in alerts. */
  publicUrl: string;
}

/** Work that the background thread of every server repeats. */
export interface Job {
  name: string;
  /** The pause between the end of one run and the start of the next. */
  everyMs: number;
  /** Returns true when more work is waiting, to be run again at once. What it throws is logged. */
  run(services: Services, stopping: AbortSignal): Promise<boolean | undefined>;
}
