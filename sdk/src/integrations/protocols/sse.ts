import type { JsonObject } from "../../../../core/model/index.js";

/** The data of the event with which a chat completion's stream ends. */
export const DONE = "[DONE]";

export type StreamEvent = JsonObject | typeof DONE;

export function frameOf(event: StreamEvent): string {
  if (event === DONE) return `data: ${DONE}\n\n`;
  return `${typeof event.type === "string" ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

/** Reads server-sent events from bytes that may be cut anywhere. */
export class EventReader {
  readonly #decoder = new TextDecoder();
  #unfinishedLine = "";
  #endedInReturn = false;
  #data: string[] = [];

  /** The data of each event that these bytes complete. */
  read(bytes: Uint8Array): string[] {
    const text = this.#decoder.decode(bytes, { stream: true });
    if (text === "") return [];
    const lines = (this.#endedInReturn ? text.replace(/^\n/, "") : text).split(/\r\n|\r|\n/);
    this.#endedInReturn = text.endsWith("\r");
    lines[0] = this.#unfinishedLine + lines[0];
    this.#unfinishedLine = lines.pop() ?? "";
    return this.#eventsOf(lines);
  }

  /** A last event that the server left without its blank line. */
  end(): string[] {
    return this.#eventsOf([this.#unfinishedLine, ""]);
  }

  #eventsOf(lines: string[]): string[] {
    const events: string[] = [];
    for (const line of lines) {
      if (line.startsWith("data:")) this.#data.push(line.slice(line[5] === " " ? 6 : 5));
      else if (line === "" && this.#data.length > 0) events.push(this.#data.splice(0).join("\n"));
    }
    return events;
  }
}
