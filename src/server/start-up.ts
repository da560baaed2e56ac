import { fragmentOf } from "../formats/fragment.js";
import type { FileSettings, Pipeline } from "../pipeline/index.js";
import { DEFAULT_PROJECT } from "../store/index.js";
import { createSetupToken } from "./access/accounts.js";
import { applyFileSettings } from "./file-settings.js";

export interface Preparation {
  demo: boolean;
  settings?: FileSettings;
  needsAccounts: boolean;
}

/** What a server does once, before it answers. */
export async function prepare(pipeline: Pipeline, preparation: Preparation): Promise<{ setupToken?: string }> {
  const { demo, settings, needsAccounts } = preparation;
  await applyFileSettings(pipeline, settings);
  if (demo) await loadDemo(pipeline);
  const needsOwner = needsAccounts && !(await pipeline.store.access.state()).hasPeople;
  return needsOwner ? { setupToken: await createSetupToken(pipeline.store) } : {};
}

async function loadDemo(pipeline: Pipeline): Promise<void> {
  // Only analysed traces are listed, and an earlier start may have been cut short.
  await pipeline.analyseAll();
  if ((await pipeline.listTraces(DEFAULT_PROJECT, { q: "is:demo", limit: 1 })).traces.length > 0) return;
  const { recordDemoTraces } = await import("./demo/index.js");
  await pipeline.ingest(DEFAULT_PROJECT, (await recordDemoTraces()).map(fragmentOf), { complete: true });
  await pipeline.analyseAll();
}
