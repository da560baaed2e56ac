import { warnOnce } from "./warn.js";

const MAX_CALLS = 1000;
const MAX_BYTES = 32 * 1024 * 1024;

/** The tool calls of one request. It keeps the latest, so one that is never cleared does not grow for ever. */
export class ToolScope<Call> {
  /** In start order, each with the bytes counted for it. */
  readonly #calls = new Map<Call, number>();
  #bytes = 0;

  /** `isEntered`: opened by `clearTraces`, so no callback's return closes it. */
  constructor(readonly isEntered: boolean) {}

  add(span: Call): void {
    this.#calls.set(span, 0);
    this.#trim();
  }

  ended(span: Call, size: number): void {
    if (!this.#calls.has(span)) return;
    // One huge result must not push out every other call of its request.
    const bytes = Math.min(size, MAX_BYTES / 8);
    this.#calls.set(span, bytes);
    this.#bytes += bytes;
    this.#trim();
  }

  calls(): Call[] {
    return [...this.#calls.keys()];
  }

  #trim(): void {
    for (const [oldest, bytes] of this.#calls) {
      if (this.#calls.size <= MAX_CALLS && this.#bytes <= MAX_BYTES) return;
      this.#calls.delete(oldest);
      this.#bytes -= bytes;
      warnOnce(`getTraces() keeps the latest ${MAX_CALLS} calls, up to 32 MB. Call clearTraces() for each request.`);
    }
  }
}
