import type { Json, Trace } from "../../../core/model/index.js";
import { decodeDocument, isMessage } from "../../formats/document.js";
import { FormatError, type Fragment, type PackedFragment } from "../../formats/fragment.js";
import type { Review } from "../../formats/review.js";
import { OpenTraces, type Visit } from "../../pipeline/open-traces.js";
import type { FragmentRedactor } from "../../pipeline/redact.js";
import { unpackTrace } from "../../pipeline/unpack-trace.js";
import { readDocuments } from "./documents.js";
import type { Place, Reporter } from "./reporter.js";
import { Spill, type Ticket } from "./spill.js";

interface Run {
  value: Json;
  place: Place;
}

/** A file that starts with a message on each line is one transcript. */
async function* runsIn(path: string, reporter: Reporter): AsyncGenerator<Run> {
  let lines: { value: Json[]; place: Place } | undefined;
  let isFirst = true;
  for await (const { value, place } of readDocuments(path, reporter)) {
    if ((isFirst || lines) && isMessage(value)) {
      lines ??= { value: [], place };
      lines.value.push(value);
    } else {
      if (lines) yield lines;
      lines = undefined;
      yield { value, place };
    }
    isFirst = false;
  }
  if (lines) yield lines;
}

/** What the files hold, not yet redacted, one run at a time. `name` is for runs that have none. */
export async function* readFragments(
  paths: string[],
  reporter: Reporter,
  name?: string,
): AsyncGenerator<{ fragment: Fragment; review: Review | undefined; place: Place; visit: Visit }> {
  const open = new OpenTraces();
  for (const path of paths) {
    for await (const { value, place } of runsIn(path, reporter)) {
      try {
        const visit = open.visit();
        const { fragments, review, rejected } = decodeDocument(value, { name, memoryOf: visit.memoryOf });
        for (const { where, reason } of rejected) reporter.problem(place, `${where}: ${reason}`);
        reporter.progress.runs += fragments.length;
        for (const fragment of fragments) yield { fragment, review, place, visit };
      } catch (error) {
        if (!(error instanceof FormatError)) throw error;
        reporter.problem(place, error.message);
      }
    }
  }
}

/**
 * The files' traces, redacted, in the order in which each first appears, with reviews that are not redacted. More spans
 * of an OTLP trace may come up to the last line of the last file, so from the first such trace on, every trace waits on
 * disk until then.
 */
export async function* readTraceFiles(
  paths: string[],
  reporter: Reporter,
  redact: FragmentRedactor,
): AsyncGenerator<{ trace: Trace; review: Review | undefined; place: Place }> {
  let spill: Spill<PackedFragment> | undefined;
  const waiting = new Map<string | number, { review: Review | undefined; place: Place; tickets: Ticket[] }>();
  try {
    for await (const { fragment: given, review, place, visit } of readFragments(paths, reporter)) {
      const packing = visit.pack(given);
      const fragment = redact(packing.fragment);
      // One with a header is a trace by itself here, even where another has its id.
      packing.settle(!fragment.header && !fragment.endsTable);
      if (fragment.header && !spill) {
        yield { trace: unpackTrace([fragment]), review, place };
        continue;
      }
      spill ??= new Spill();
      const key = fragment.header ? waiting.size : fragment.traceId;
      const parts = waiting.get(key) ?? { review, place, tickets: [] };
      parts.tickets.push(spill.put(fragment));
      waiting.set(key, parts);
    }
    for (const { tickets, ...rest } of waiting.values()) {
      yield { trace: unpackTrace(tickets.flatMap((ticket) => spill?.get(ticket) ?? [])), ...rest };
    }
  } finally {
    spill?.close();
  }
}
