import type { Json, Trace } from "../../../core/model/index.js";
import { assembleTrace } from "../../formats/assemble.js";
import { decodeDocument, isMessage } from "../../formats/document.js";
import { FormatError, type Fragment } from "../../formats/fragment.js";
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
): AsyncGenerator<{ fragment: Fragment; place: Place }> {
  for (const path of paths) {
    for await (const { value, place } of runsIn(path, reporter)) {
      try {
        const { fragments, rejected } = decodeDocument(value, { name });
        for (const { where, reason } of rejected) reporter.problem(place, `${where}: ${reason}`);
        reporter.progress.runs += fragments.length;
        for (const fragment of fragments) yield { fragment, place };
      } catch (error) {
        if (!(error instanceof FormatError)) throw error;
        reporter.problem(place, error.message);
      }
    }
  }
}

/**
 * The files' traces, redacted, in the order in which each first appears. More spans of an OTLP trace may come up to
 * the last line of the last file, so from the first such trace on, everything waits on disk until then.
 */
export async function* readTraceFiles(
  paths: string[],
  reporter: Reporter,
  redact: (fragment: Fragment) => Fragment,
): AsyncGenerator<{ trace: Trace; place: Place }> {
  let spill: Spill<Fragment> | undefined;
  const waiting = new Map<string | number, { place: Place; tickets: Ticket[] }>();
  try {
    for await (const { fragment, place } of readFragments(paths, reporter)) {
      if (fragment.header && !spill) {
        yield { trace: assembleTrace([redact(fragment)]), place };
        continue;
      }
      spill ??= new Spill();
      const key = fragment.header ? waiting.size : fragment.traceId;
      const parts = waiting.get(key) ?? { place, tickets: [] };
      parts.tickets.push(spill.put(redact(fragment)));
      waiting.set(key, parts);
    }
    for (const { place, tickets } of waiting.values()) {
      yield { trace: assembleTrace(tickets.flatMap((ticket) => spill?.get(ticket) ?? [])), place };
    }
  } finally {
    spill?.close();
  }
}
