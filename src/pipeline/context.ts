import type { CommitGroups } from "./group-commit.js";
import type { OpenTraces } from "./open-traces.js";
import type { Projects } from "./settings.js";

/** What each of the pipeline's operations is given. */
export interface Context extends Projects {
  commitGroups: CommitGroups;
  openTraces: OpenTraces;
}
