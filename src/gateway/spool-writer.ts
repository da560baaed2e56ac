import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { lacking, SharedTable, valuesOf } from "../../core/history/index.js";
import { lazy } from "../../core/model/index.js";
import { beginOutgoing, type Recorder, type RecordingSpan } from "../../sdk/src/internal.js";
import type { SpoolLine } from "./spool-format.js";

/** Appends one run to its file, a line for each change. */
export function spoolWriter(folder: string, recorder: Recorder): (changed?: RecordingSpan) => void {
  const table = new SharedTable();
  // Made late, so that it follows the program's own redaction settings.
  const outgoing = lazy(() => beginOutgoing(recorder.redactor, { sharesUnchanged: true }));
  return (changed) => {
    const header = table.pack(outgoing().header(recorder.trace.header()));
    const span = changed && table.pack(outgoing().span(changed));
    const shared = lacking(header.needs.concat(span?.needs ?? []), table.held);
    const line: SpoolLine = { header: header.value, span: span?.value, shared: valuesOf(shared) };
    appendFileSync(join(folder, recorder.trace.id), `${JSON.stringify(line)}\n`);
    table.acknowledge(shared);
  };
}
