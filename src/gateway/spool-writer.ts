import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Json } from "../../core/model/index.js";
import type { Recorder, RecordingSpan } from "../../sdk/src/internal.js";
import { beginOutgoing, type Outgoing, objectOf } from "../../sdk/src/internal.js";
import type { SpoolLine } from "./spool-format.js";

/** Appends one run to its file, a line for each change. */
export class SpoolWriter {
  #outgoing: Outgoing | undefined;
  #history: Json[] = [];

  constructor(
    private readonly folder: string,
    private readonly recorder: Recorder,
  ) {}

  write(changed?: RecordingSpan): void {
    const { trace, redactor } = this.recorder;
    // Made late, so that it follows the program's own redaction settings.
    this.#outgoing ??= beginOutgoing(redactor);
    const line: SpoolLine = { header: this.#outgoing.header(trace.header()) };
    if (changed) line.span = this.#outgoing.span(changed);
    const request = objectOf(line.span?.input);
    const messages = line.span?.kind === "llm_call" && Array.isArray(request.messages) ? request.messages : undefined;
    if (line.span && messages) {
      const firstNew = messages.findIndex((message, index) => message !== this.#history[index]);
      line.repeated = firstNew < 0 ? messages.length : firstNew;
      line.span = { ...line.span, input: { ...request, messages: messages.slice(line.repeated) } };
    }
    appendFileSync(join(this.folder, trace.id), `${JSON.stringify(line)}\n`);
    this.#history = messages ?? this.#history;
  }
}
