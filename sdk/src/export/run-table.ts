import { lacking, SharedTable, type SharedValue, totalWeight } from "../../../core/history/index.js";

/** One run's shared values. A span is limited by what it adds to them, however long the history that it repeats. */
export class RunTable extends SharedTable {
  readonly #admitted = new Set<SharedValue>();

  /** Whether the values that only this step needs so far weigh at most `room`. */
  admits(needs: SharedValue[], room: number): boolean {
    if (needs.length === 0) return room >= 0;
    const added = lacking(needs, this.#admitted);
    if (totalWeight(added) > room) return false;
    for (const value of added) this.#admitted.add(value);
    return true;
  }
}
