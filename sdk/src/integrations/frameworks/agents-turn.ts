import type { Json, JsonObject } from "../../../../core/model/index.js";
import { objectOf, objectsOf } from "../fields.js";

/** What became of the calls in a model's latest reply, which tells why its agent stopped. The SDK does not say. */
export class Turn {
  /** The runner leaves a call unrun only to wait for its approval. */
  readonly unrun: JsonObject[];
  readonly #results: Json[] = [];

  constructor(reply: unknown) {
    this.unrun = [...objectsOf(objectOf(reply).toolCalls)];
  }

  ran(name: string, result: Json): void {
    const at = this.unrun.findIndex((call) => call.name === name);
    // A tool in a namespace has another name on its span.
    this.unrun.splice(Math.max(at, 0), 1);
    this.#results.push(result);
  }

  /** An agent that ends with every call run was told to take their results for its answer, by `toolUseBehavior`. */
  get answer(): Json | undefined {
    if (this.unrun.length > 0) return undefined;
    return this.#results.length > 1 ? this.#results : this.#results[0];
  }
}
