import { BY_ARGUMENTS, BY_ID, Requests } from "../../../core/conversation/index.js";
import { isJsonObject, type Json, type ToolCall } from "../../../core/model/index.js";

const MAX_WAITING = 256;

/** Gives a tool's span the id of the model's request, where that is sure. Analysis makes the guesses. */
export class RequestedCalls {
  #requests: Requests<ToolCall> | undefined;

  /** `output` is that of an LLM span. */
  add(output: Json): void {
    if (!isJsonObject(output) || !Array.isArray(output.toolCalls)) return;
    const calls: ToolCall[] = [];
    for (const call of output.toolCalls) {
      if (!isJsonObject(call) || typeof call.name !== "string") continue;
      calls.push({ id: typeof call.id === "string" ? call.id : "", name: call.name, arguments: call.arguments ?? {} });
    }
    this.#requests ??= new Requests(MAX_WAITING);
    // Nested spans can report one response twice.
    for (const { id } of calls) this.#requests.take({ id }, BY_ID);
    this.#requests.ask(calls);
  }

  take(name: string, input: Json, knownId: Json | undefined): string | undefined {
    if (!this.#requests || this.#requests.isEmpty) return undefined;
    const clues = { id: typeof knownId === "string" ? knownId : undefined, name, arguments: input ?? {} };
    try {
      return this.#requests.take(clues, knownId === undefined ? BY_ARGUMENTS : BY_ID)?.id || undefined;
    } catch {
      // The app can reach a recorded request, and may have put into it what is not JSON.
      return undefined;
    }
  }
}
