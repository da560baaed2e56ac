import type { Fragment } from "../../formats/fragment.js";
import type { Context } from "../context.js";
import { slices } from "../database/rows.js";
import { LONGEST_NAME } from "../hash.js";
import { loadProject } from "../settings.js";
import type { IngestOptions, IngestResult, Refusal } from "../types.js";
import { encodeFragment } from "./chunks.js";
import { FRAGMENTS_PER_TRANSACTION, storeInGroup } from "./group-commit.js";
import { type Arrival, refusal } from "./intake.js";

export const isTraceId = (id: string) => id.length > 0 && id.length <= LONGEST_NAME;
export const TRACE_ID_RULE = `a trace id must have 1 to ${LONGEST_NAME} characters`;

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
    const stored = await storeInGroup(context, project, arrivals);
    spans += stored.spans;
    refused.push(...stored.refused);
  }
  return { spans, refused };
}
