import { canonicalJson, isJsonObject, type Json } from "../../../core/model/index.js";

const MAX_WAITING = 256;

interface RequestedCall {
  id: string;
  name: string;
  argumentsText: string;
}

/** The tool calls that models have asked for, so that the tool that runs one can take its id. */
export class RequestedCalls {
  /** The latest response first, since a request that was passed over is unlikely to be run later. */
  #waiting: RequestedCall[] = [];

  /** `output` is that of an LLM span. */
  add(output: Json): void {
    if (!isJsonObject(output) || !Array.isArray(output.toolCalls)) return;
    const calls: RequestedCall[] = [];
    for (const call of output.toolCalls) {
      if (!isJsonObject(call) || typeof call.id !== "string" || typeof call.name !== "string" || !call.id) continue;
      calls.push({ id: call.id, name: call.name, argumentsText: canonicalJson(call.arguments ?? {}) });
    }
    // Nested spans can report one response twice.
    const ids = new Set(calls.map(({ id }) => id));
    const earlier = this.#waiting.filter(({ id }) => !ids.has(id)).slice(0, MAX_WAITING);
    this.#waiting = calls.concat(earlier);
  }

  /** Takes the request with `knownId` if that is given, else the first for this tool and these arguments. */
  take(name: string, input: Json, knownId: Json | undefined): string | undefined {
    if (this.#waiting.length === 0) return undefined;
    const argumentsText = knownId === undefined ? canonicalJson(input ?? {}) : undefined;
    const index = this.#waiting.findIndex(
      (call) => call.id === knownId || (call.name === name && call.argumentsText === argumentsText),
    );
    return index < 0 ? undefined : this.#waiting.splice(index, 1)[0]?.id;
  }
}
