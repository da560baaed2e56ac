/** Tells the request that is being retried whether a flush is waiting for it. */
export class Patience {
  #flushes = 0;
  /** Called when a flush begins, to end a pause between two attempts in the background. */
  wake: (() => void) | undefined;

  get isFlushing(): boolean {
    return this.#flushes > 0;
  }

  async during(flush: () => Promise<void>): Promise<void> {
    if (this.#flushes++ === 0) this.wake?.();
    await flush().finally(() => this.#flushes--);
  }
}
