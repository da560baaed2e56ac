import type { SharedValues } from "./encoding.js";
import { Packer, type SharedValue } from "./packer.js";

/** Names the table whose values a part of a trace holds, so that later parts can refer to them. */
export interface TableLink {
  id: string;
  /** This part may refer to values that earlier ones brought. */
  continues: boolean;
}

/** What `needs` leads to that is in none of `had`. */
export function lacking(needs: SharedValue[], ...had: Pick<Set<SharedValue>, "has">[]): Set<SharedValue> {
  const found = new Set<SharedValue>();
  const pending = needs.slice();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (found.has(next) || had.some((values) => values.has(next))) continue;
    found.add(next);
    for (const needed of next.needs) pending.push(needed);
  }
  return found;
}

export function valuesOf(shared: Iterable<SharedValue>): SharedValues {
  const values: SharedValues = {};
  for (const { index, value } of shared) values[index] = value;
  return values;
}

export function totalWeight(shared: Iterable<SharedValue>): number {
  let total = 0;
  for (const { weight } of shared) total += weight;
  return total;
}

/**
 * A writer's table for one trace, which knows what its reader has. A number always means the same value, so a part that
 * is lost, repeated or late does no harm: what was not acknowledged goes with the next part that needs it.
 */
export class SharedTable extends Packer {
  #id: string | undefined;
  #held = new Set<SharedValue>();

  get link(): TableLink {
    this.#id ??= crypto.randomUUID();
    return { id: this.#id, continues: this.#held.size > 0 };
  }

  /** What the reader has. */
  get held(): ReadonlySet<SharedValue> {
    return this.#held;
  }

  /** The reader has taken these values, which were sent with `link`. */
  acknowledge(values: Iterable<SharedValue>, link = this.link): void {
    if (link.id === this.#id) for (const value of values) this.#held.add(value);
  }

  /** For when the reader no longer has the table. */
  restart(): void {
    this.#id = undefined;
    this.#held = new Set();
  }

  /** For a reader that is sure to get them: the values that `needs` leads to and that it lacks. */
  take(needs: SharedValue[]): SharedValues {
    const fresh = lacking(needs, this.#held);
    for (const value of fresh) this.#held.add(value);
    return valuesOf(fresh);
  }
}
