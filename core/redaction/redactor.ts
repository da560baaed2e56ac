import type { Json, RedactionMode } from "../model/index.js";
import type { Hearsay } from "./answers.js";

/** Takes a JSON payload and returns it with secrets masked. Must not change its input. */
export type Redactor = (value: Json) => Json;

export interface PassOptions {
  /** Parts with nothing to mask are returned as they are, not copied. For a caller that only reads the result. */
  sharesUnchanged?: boolean;
  /** Is given each list that may be one of messages. */
  conversations?: Json[][];
}

/** What stands behind one of our own redactors. */
export interface Engine {
  mode: RedactionMode;
  redact: Redactor;
  hearsay?: Hearsay;
  /** A redactor that remembers what it has seen, for as long as the caller keeps it. */
  begin(options?: PassOptions): Redactor;
}

// A registered symbol, so that one installed copy recognises the redactors of another.
const ENGINE = Symbol.for("tellwatch.redactor.v1");

export function redactorFor(currentEngine: () => Engine): Redactor {
  return Object.assign((value: Json) => currentEngine().redact(value), { [ENGINE]: currentEngine });
}

export function engineOf(redactor: Redactor & { [ENGINE]?: () => Engine }): Engine {
  return redactor[ENGINE]?.() ?? { mode: "custom", redact: redactor, begin: () => redactor };
}

export function redactionModeOf(redactor: Redactor): RedactionMode {
  return engineOf(redactor).mode;
}
