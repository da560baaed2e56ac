import { setImmediate } from "node:timers/promises";
import { StoreUnavailableError } from "../store/errors.js";
import type { Store } from "../store/index.js";
import { type Arrival, type IngestResult, Intake } from "./intake.js";

export const FRAGMENTS_PER_TRANSACTION = 500;

interface Group {
  /** What each request brought. */
  deliveries: Arrival[][];
  room: number;
  results: Promise<IngestResult[]>;
}

/** Lets requests share a transaction, and so one wait for the disk. They may join one until it has begun. */
export class CommitGroups {
  readonly #open = new Map<string, Group>();

  constructor(
    private readonly store: Store,
    private readonly maxSpansPerTrace: number,
  ) {}

  /** Resolves when the arrivals are on disk. */
  async commit(project: string, arrivals: Arrival[]): Promise<IngestResult> {
    const open = this.#open.get(project);
    const group = open && arrivals.length <= open.room ? open : this.#start(project);
    group.room -= arrivals.length;
    const place = group.deliveries.push(arrivals) - 1;
    try {
      return (await group.results)[place] as IngestResult;
    } catch (error) {
      if (group.deliveries.length === 1 || error instanceof StoreUnavailableError) throw error;
      // The fault may have been another sender's.
      return (await this.#write(project, [arrivals]))[0] as IngestResult;
    }
  }

  #start(project: string): Group {
    const deliveries: Arrival[][] = [];
    const close = () => this.#open.get(project)?.deliveries === deliveries && this.#open.delete(project);
    const results = setImmediate()
      .then(() => this.#write(project, deliveries, close))
      .finally(close);
    const group = { deliveries, room: FRAGMENTS_PER_TRANSACTION, results };
    this.#open.set(project, group);
    return group;
  }

  async #write(project: string, deliveries: Arrival[][], onBegin?: () => void): Promise<IngestResult[]> {
    const results: IngestResult[] = [];
    const traceIds = () => {
      onBegin?.();
      return deliveries.flat().map(({ fragment }) => fragment.traceId);
    };
    await this.store.receive(project, traceIds, async (inbox) => {
      for (const arrivals of deliveries) {
        const intake = new Intake(inbox, this.maxSpansPerTrace);
        for (const arrival of arrivals) await intake.add(arrival);
        results.push(intake.result);
      }
    });
    return results;
  }
}
