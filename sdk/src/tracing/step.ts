import type { Histories } from "../../../core/history/index.js";
import {
  isJsonObject,
  type Json,
  type JsonObject,
  latencyOf,
  type SpanError,
  type Status,
  setMember,
} from "../../../core/model/index.js";
import type { Fields, SpanEnding } from "./live.js";
import { toSpanError } from "./span-error.js";
import { Copier, toJson } from "./to-json.js";

const BYTES_PER_STEP = 560;

/** What a run and a span both record. Values are copied as they are set, so the app may go on changing its own. */
export abstract class Step {
  id: string;
  name: string;
  startTime: number;
  endTime: number | null = null;
  status: Status = "running";
  #input: Json = null;
  #output: Json | undefined;
  #error: SpanError | null = null;
  #metadata: JsonObject = {};
  #bytes = BYTES_PER_STEP;
  /** The app has been handed a payload, and may have put anything into it. */
  #wasRead = false;
  /** Of the value that was copied last: see `Copier`. */
  protected wasInexact = false;

  constructor(id: string, name: string, startTime: number) {
    this.id = id;
    this.name = name;
    this.startTime = startTime;
  }

  get latencyMs(): number | null {
    return latencyOf(this);
  }

  /** Roughly the memory that this step holds and no earlier one does. */
  get bytes(): number {
    return this.#bytes;
  }

  get input(): Json {
    this.#wasRead = true;
    return this.#input;
  }
  set input(value: unknown) {
    this.#input = this.copyInput(value);
  }

  get output(): Json {
    this.#wasRead = true;
    return this.#output ?? null;
  }
  set output(value: unknown) {
    this.#output = this.copyOutput(value);
  }

  get error(): SpanError | null {
    return this.#error;
  }
  set error(value: unknown) {
    this.#error = value === null || value === undefined ? null : this.describe(value);
  }

  get metadata(): JsonObject {
    return this.#metadata;
  }
  set metadata(value: Fields) {
    const added = this.copy(value);
    if (isJsonObject(added)) for (const key in added) setMember(this.#metadata, key, added[key] ?? null);
  }

  abstract toJSON(): object;

  /** So that `console.log` shows the payloads, which are behind accessors. */
  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return this.toJSON();
  }

  /** Records what the callback returned, unless an output was set. */
  returned(value: unknown): void {
    if (this.#output === undefined) this.output = value;
  }

  /** Records what the callback threw. A message that the app set earlier is kept. */
  threw(thrown: unknown): void {
    const error = this.describe(thrown);
    this.#error = this.#error ? { ...error, message: this.#error.message } : error;
  }

  protected close({ output, error, status }: SpanEnding, endTime: number, signal: AbortSignal | undefined): void {
    if (output !== undefined) this.output = output;
    if (error !== undefined && error !== null) this.threw(error);
    this.endTime = Math.max(endTime, this.startTime);
    this.status = status ?? (this.#error ? (signal?.aborted ? "cancelled" : "error") : "ok");
  }

  protected copyInput(value: unknown): Json {
    return this.copy(value);
  }

  protected copyOutput(value: unknown): Json {
    return this.copy(value);
  }

  protected copy(value: unknown, like?: Json, histories?: Histories): Json {
    const copier = new Copier(histories);
    const copy = copier.copy(value, like);
    this.#bytes += copier.bytes;
    this.wasInexact = copier.isInexact;
    return copy;
  }

  /** Copied again only where they are no longer JSON. */
  protected plainInput(): Json {
    return this.#wasRead ? new Copier().copy(this.#input, this.#input) : this.#input;
  }

  protected plainOutput(): Json {
    return this.#wasRead ? new Copier().copy(this.#output, this.#output) : (this.#output ?? null);
  }

  /** The app can put anything into the live object, so it is copied once more on the way out. */
  protected plainMetadata(): JsonObject {
    if (Object.keys(this.#metadata).length === 0) return {};
    const metadata = toJson(this.#metadata);
    return isJsonObject(metadata) ? metadata : {};
  }

  private describe(thrown: unknown): SpanError {
    const error = toSpanError(thrown, (value) => JSON.stringify(toJson(value)));
    this.#bytes += error.message.length + (error.stack?.length ?? 0);
    return error;
  }
}

/** A name or an id as text, whatever a JavaScript caller passed. */
export function labelOf(value: unknown): string {
  if (typeof value === "string") return value;
  const json = toJson(value);
  return typeof json === "string" ? json : JSON.stringify(json);
}
