import { outsideContext } from "../tracing/context.js";
import { toSpanError } from "../tracing/span-error.js";
import { Courier, deadlineCause } from "./courier.js";
import type { Encoded, Outbound, Protocol } from "./entry.js";
import { openParcels, type Parcel } from "./parcel.js";
import type { Patience } from "./patience.js";
import type { DeliverySettings } from "./settings.js";
import { Tally } from "./tally.js";

interface Load {
  parcels: Parcel[];
  entries: Outbound[];
  controller: AbortController;
}

/** A queue, bounded in bytes, whose parcels are sent in order with one request in flight. */
export class Outbox {
  readonly tally = new Tally();
  readonly #courier: Courier;
  readonly #queue: Parcel[] = [];
  #inFlight: Load | undefined;
  #isPumping = false;
  #accepted = 0;
  #settled = 0;
  #waiters: { mark: number; resolve(): void }[] = [];

  constructor(
    protocol: Protocol,
    private readonly settings: DeliverySettings,
  ) {
    this.#courier = new Courier(protocol, settings, this.tally);
  }

  /** Stands for every parcel accepted so far. */
  get mark(): number {
    return this.#accepted;
  }

  get isEmpty(): boolean {
    return this.#settled === this.#accepted;
  }

  get holdsFullBatch(): boolean {
    return !this.#isPumping && this.tally.stats.queuedBytes >= this.#courier.batchBytes;
  }

  get patience(): Patience {
    return this.#courier.patience;
  }

  add(parcel: Parcel): void {
    const { stats } = this.tally;
    if (stats.queuedBytes >= this.settings.maxQueueBytes) {
      this.tally.droppedParcel(parcel, "the queue is full (maxQueueBytes)");
      return;
    }
    stats.queuedBytes += parcel.bytes;
    this.#queue.push(parcel);
    this.#accepted++;
  }

  /** Starts sending, and resolves when the parcels up to `mark` have been sent or dropped. */
  send(mark: number): Promise<void> {
    if (this.#settled >= mark) return Promise.resolve();
    const settled = new Promise<void>((resolve) => this.#waiters.push({ mark, resolve }));
    if (!this.#isPumping) void outsideContext(() => this.#pump());
    return settled;
  }

  /** Drops what is left of the parcels up to `mark`, and aborts the request that carries any. */
  async giveUp(mark: number): Promise<void> {
    if (this.#settled >= mark) return;
    let taken = this.#settled + (this.#inFlight?.parcels.length ?? 0);
    const dropped = this.#take(() => taken++ < mark);
    for (const parcel of dropped) this.tally.droppedParcel(parcel, deadlineCause(this.settings.endpoint));
    // They are settled with the load ahead of them, which keeps the count in order.
    if (this.#inFlight) this.#inFlight.parcels = this.#inFlight.parcels.concat(dropped);
    else this.#settle(dropped);
    this.#inFlight?.controller.abort();
    await this.send(mark);
  }

  /** Everything unsent as request bodies, for a process that is ending and cannot wait. */
  *lastBatches(): Generator<Encoded> {
    yield* this.#courier.batchesOf(this.#inFlight?.entries ?? []);
    while (this.#queue.length > 0) yield* this.#courier.batchesOf(this.#open(this.#takeBatch()));
  }

  async #pump(): Promise<void> {
    this.#isPumping = true;
    // So that redacting and encoding never run inside the app's call to flush.
    await undefined;
    while (this.#waiters.length > 0 && this.#queue.length > 0) {
      const load: Load = { parcels: this.#takeBatch(), entries: [], controller: new AbortController() };
      this.#inFlight = load;
      try {
        load.entries = this.#open(load.parcels);
        await this.#courier.deliver(load.entries, load.controller.signal);
      } catch (error) {
        const cause = `it could not be encoded (${toSpanError(error).type})`;
        for (const parcel of load.parcels) this.tally.droppedParcel(parcel, cause);
      }
      this.#inFlight = undefined;
      this.#settle(load.parcels);
    }
    this.#isPumping = false;
  }

  #open(parcels: Parcel[]): Outbound[] {
    const entries = openParcels(parcels);
    for (const parcel of parcels) if (parcel.source.failure) this.tally.droppedParcel(parcel, parcel.source.failure);
    return entries.map((entry) => this.#courier.admit(entry));
  }

  #takeBatch(): Parcel[] {
    let bytes = 0;
    return this.#take((parcel) => {
      const isFirst = bytes === 0;
      bytes += parcel.bytes;
      return isFirst || bytes <= this.#courier.batchBytes;
    });
  }

  #take(isWanted: (parcel: Parcel) => boolean): Parcel[] {
    const count = this.#queue.findIndex((parcel) => !isWanted(parcel));
    return this.#queue.splice(0, count < 0 ? this.#queue.length : count);
  }

  #settle(parcels: Parcel[]): void {
    for (const parcel of parcels) this.tally.stats.queuedBytes -= parcel.bytes;
    this.#settled += parcels.length;
    for (const { mark, resolve } of this.#waiters) if (mark <= this.#settled) resolve();
    this.#waiters = this.#waiters.filter(({ mark }) => mark > this.#settled);
  }
}
