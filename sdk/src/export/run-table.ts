import {
  lacking,
  type Packed,
  SharedTable,
  type SharedValue,
  type Step,
  totalWeight,
} from "../../../core/history/index.js";

/** One run's shared values. A span is limited by what it adds to them, however long the history that it repeats. */
export class RunTable extends SharedTable {
  /** Those that came with a step which was too large, and so have never counted. */
  readonly #refused = new Set<SharedValue>();

  /** Packs the step, and tells whether it adds at most `room`. */
  admit<Record extends Step>(step: Record, room: number): { packed: Packed<Record>; fits: boolean } {
    const { count, weight } = this;
    const packed = this.pack(step);
    if (this.#refused.size === 0 && packed.weight + this.weight - weight <= room) return { packed, fits: true };
    const added = lacking(packed.needs, { has: (value) => value.index < count && !this.#refused.has(value) });
    const fits = packed.weight + totalWeight(added) <= room;
    for (const value of added) this.#refused[fits ? "delete" : "add"](value);
    return { packed, fits };
  }
}
