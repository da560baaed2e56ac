import type { Trace } from "../../core/model/index.js";
import { fragmentOf } from "../formats/fragment.js";
import { analyseNow } from "./analysing/queue.js";
import type { Context } from "./context.js";
import { StoreInputError } from "./errors.js";
import { DEFAULT_PROJECT } from "./projects.js";
import { ingest } from "./traces/ingest.js";

/** Redacts, stores and analyses a whole trace, with no server. */
export async function saveTrace(context: Context, trace: Trace, project = DEFAULT_PROJECT): Promise<void> {
  const [refusal] = (await ingest(context, project, [fragmentOf(trace)], { complete: true })).refused;
  await analyseNow(context, project, trace.id);
  if (!refusal) return;
  throw new StoreInputError(
    refusal.cause === "conflict" ? "conflict" : "invalid",
    `Cannot store ${refusal.where}: ${refusal.reason}.`,
  );
}
