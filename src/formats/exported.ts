import type { Trace } from "../../core/model/index.js";
import type { Review } from "./review.js";
import type { RunFigures } from "./run-figures.js";

/** All that an export may say of one run. */
export interface Exported {
  trace: Trace;
  summary: RunFigures & { findings: { detector: string; severity: string; message: string; falseAlarm?: boolean }[] };
  review: Review;
}
