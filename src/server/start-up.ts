import { fragmentOf } from "../formats/fragment.js";
import { DEFAULT_PROJECT, type Store } from "../store/index.js";
import { createSetupToken } from "./access/accounts.js";
import { applyFileSettings, type FileSettings } from "./file-settings.js";

export interface Preparation {
  demo: boolean;
  settings?: FileSettings;
  needsAccounts: boolean;
}

/** What a server does once, before it answers. */
export async function prepare(store: Store, preparation: Preparation): Promise<{ setupToken?: string }> {
  const { demo, settings, needsAccounts } = preparation;
  await applyFileSettings(store, settings);
  if (demo) await loadDemo(store);
  const needsOwner = needsAccounts && !(await store.access.state()).hasPeople;
  return needsOwner ? { setupToken: await createSetupToken(store) } : {};
}

async function loadDemo(store: Store): Promise<void> {
  // Only analysed traces are listed, and an earlier start may have been cut short.
  await store.analyseAll();
  if ((await store.listTraces(DEFAULT_PROJECT, { q: "is:demo", limit: 1 })).traces.length > 0) return;
  const { recordDemoTraces } = await import("./demo/index.js");
  await store.ingest(DEFAULT_PROJECT, (await recordDemoTraces()).map(fragmentOf), { complete: true });
  await store.analyseAll();
}
