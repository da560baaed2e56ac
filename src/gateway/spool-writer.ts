import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { lacking, SharedTable, valuesOf } from "../../core/history/index.js";
import type { Recorder, RecordingSpan } from "../../sdk/src/internal.js";
import { beginOutgoing, type Outgoing } from "../../sdk/src/internal.js";
import type { SpoolLine } from "./spool-format.js";

/** Appends one run to its file, a line for each change. */
export class SpoolWriter {
  #outgoing: Outgoing | undefined;
  readonly #table = new SharedTable();

  constructor(
    private readonly folder: string,
    private readonly recorder: Recorder,
  ) {}

  write(changed?: RecordingSpan): void {
    const { trace, redactor } = this.recorder;
    // Made late, so that it follows the program's own redaction settings.
    this.#outgoing ??= beginOutgoing(redactor, { sharesUnchanged: true });
    const table = this.#table;
    const header = table.pack(this.#outgoing.header(trace.header()));
    const span = changed && table.pack(this.#outgoing.span(changed));
    const shared = lacking(header.needs.concat(span?.needs ?? []), table.held);
    const line: SpoolLine = { header: header.value, span: span?.value, shared: valuesOf(shared) };
    appendFileSync(join(this.folder, trace.id), `${JSON.stringify(line)}\n`);
    table.acknowledge(shared);
  }
}
