import * as copies from "../store/backup.js";
import { openPipeline, type Pipeline } from "./index.js";
import { decodeTrace } from "./load.js";

/** Does the part of an upgrade that has to read traces, which a server does in the background. */
export async function finishUpgrade(pipeline: Pipeline): Promise<void> {
  if (await pipeline.store.lacksSpanRows()) await pipeline.analyseAll();
}

/** Brings a database wholly up to date. */
export async function upgrade(location: string, create = false): Promise<void> {
  const pipeline = await openPipeline(location, { create });
  await finishUpgrade(pipeline).finally(pipeline.close);
}

// Each kind of database has its own word index, so a copy from one to the other has to read the traces.
export const backup = copies.backup.bind(null, decodeTrace);

const thenUpgrading =
  (copy: typeof copies.restore) =>
  async (from: string, to: string, options?: { replace?: boolean }): Promise<void> => {
    await copy(decodeTrace, from, to, options);
    await upgrade(to);
  };

export const restore = thenUpgrading(copies.restore);
export const moveDatabase = thenUpgrading(copies.moveDatabase);
