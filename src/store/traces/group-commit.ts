import { setImmediate } from "node:timers/promises";
import type { Context } from "../context.js";
import { StoreUnavailableError } from "../errors.js";
import type { IngestResult } from "../types.js";
import { type Arrival, appendAll } from "./intake.js";

export const FRAGMENTS_PER_TRANSACTION = 500;

/** Requests that share a transaction, and so one wait for the disk. Others may join until it has begun. */
export class CommitGroup {
  readonly #deliveries: Arrival[][] = [];
  readonly #results: Promise<IngestResult[]>;
  #room = FRAGMENTS_PER_TRANSACTION;

  constructor(
    private readonly context: Context,
    private readonly project: string,
  ) {
    const close = () => context.commitGroups.get(project) === this && context.commitGroups.delete(project);
    this.#results = setImmediate()
      .then(() => this.#commit(this.#deliveries, close))
      .finally(close);
  }

  hasRoomFor(arrivals: Arrival[]): boolean {
    return arrivals.length <= this.#room;
  }

  async join(arrivals: Arrival[]): Promise<IngestResult> {
    this.#room -= arrivals.length;
    const place = this.#deliveries.push(arrivals) - 1;
    try {
      return (await this.#results)[place] as IngestResult;
    } catch (error) {
      if (this.#deliveries.length === 1 || error instanceof StoreUnavailableError) throw error;
      // The fault may have been another sender's.
      return (await this.#commit([arrivals]))[0] as IngestResult;
    }
  }

  #commit(deliveries: Arrival[][], onBegin?: () => void) {
    return this.context.db.sql.transaction().execute((trx) => {
      onBegin?.();
      return appendAll(this.context, trx, this.project, deliveries);
    });
  }
}

/** Resolves when the arrivals are on disk. */
export function storeInGroup(context: Context, project: string, arrivals: Arrival[]): Promise<IngestResult> {
  const open = context.commitGroups.get(project);
  const group = open?.hasRoomFor(arrivals) ? open : new CommitGroup(context, project);
  context.commitGroups.set(project, group);
  return group.join(arrivals);
}
