import type { Pipeline } from "../pipeline/index.js";
import type { Store } from "../store/index.js";

interface StoreOptions {
  db: string;
  /** Must exist, where it is given. */
  project?: string;
  /** Only for a command that can be the first ever run: for the others, a missing file is a mistyped path. */
  create?: boolean;
  /** The files of the team's own detectors, for a command that analyses. */
  plugins?: string[];
}

/** Opens the database for the length of `work`, whether or not a server is using it. */
export async function withPipeline<Result>(
  { db, project, create = false, plugins }: StoreOptions,
  work: (pipeline: Pipeline) => Promise<Result>,
): Promise<Result> {
  const { openPipeline } = await import("../pipeline/index.js");
  const pipeline = await openPipeline(db, { create, plugins });
  try {
    if (project !== undefined && !(await pipeline.store.getProject(project))) {
      throw new Error(`There is no project "${project}". \`tellwatch projects list\` shows them.`);
    }
    return await work(pipeline);
  } finally {
    await pipeline.close();
  }
}

export function withStore<Result>(options: StoreOptions, work: (store: Store) => Promise<Result>): Promise<Result> {
  return withPipeline(options, ({ store }) => work(store));
}
