import type { Store } from "../store/index.js";

interface StoreOptions {
  db: string;
  /** Must exist, where it is given. */
  project?: string;
  /** Only for a command that can be the first ever run: for the others, a missing file is a mistyped path. */
  create?: boolean;
}

/** Opens the database for the length of `work`, whether or not a server is using it. */
export async function withStore<Result>(
  { db, project, create = false }: StoreOptions,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const { openStore } = await import("../store/index.js");
  const store = await openStore(db, { create });
  try {
    if (project !== undefined && !(await store.getProject(project))) {
      throw new Error(`There is no project "${project}". \`tellwatch projects list\` shows them.`);
    }
    return await work(store);
  } finally {
    await store.close();
  }
}
