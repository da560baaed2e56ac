import type { Backend } from "../backend.js";
import type { LaneName } from "../route.js";

/** Runs calls on one backend, whether that lives in a worker thread or in this one. */
export type Lane = <T>(call: (backend: Backend) => Promise<T>) => Promise<T>;

export type Lanes = Record<LaneName, Lane>;
