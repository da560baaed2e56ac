import type { Trace } from "../../core/model/index.js";
import { type Fragment, fragmentOf } from "../formats/fragment.js";
import { slices } from "../store/database/rows.js";
import { StoreInputError } from "../store/errors.js";
import { isTraceId, TRACE_ID_RULE } from "../store/hash.js";
import { DEFAULT_PROJECT } from "../store/index.js";
import { analyseNow } from "./analyse.js";
import type { Context } from "./context.js";
import { FRAGMENTS_PER_TRANSACTION } from "./group-commit.js";
import { type Arrival, type IngestOptions, type IngestResult, type Refusal, refusal } from "./intake.js";
import { encodeFragment } from "./pages.js";
import { loadProject } from "./settings.js";

/** Redacts by the project's policy and stores durably. The traces are analysed later, by `analysePending`. */
export async function ingest(
  context: Context,
  project: string,
  fragments: Fragment[],
  options: IngestOptions = {},
): Promise<IngestResult> {
  const { redactFragment } = await loadProject(context, project);
  const refused: Refusal[] = [];
  let spans = 0;
  for (const slice of slices(fragments, FRAGMENTS_PER_TRANSACTION)) {
    const arrivals: Arrival[] = [];
    for (const given of slice) {
      if (isTraceId(given.traceId)) {
        const fragment = { ...redactFragment(given), traceId: given.traceId.toWellFormed() };
        arrivals.push({ ...options, fragment, chunks: encodeFragment(fragment) });
      } else {
        refused.push(refusal(given, "invalid", given.spans.length, TRACE_ID_RULE));
      }
    }
    const stored = await context.commitGroups.commit(project, arrivals);
    spans += stored.spans;
    refused.push(...stored.refused);
  }
  return { spans, refused };
}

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
