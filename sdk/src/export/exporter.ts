import type { Trace } from "../../../core/model/index.js";
import { outsideContext } from "../tracing/context.js";
import { FOLLOW, type FollowingSink, type Recorder, type RunObserver } from "../tracing/recorder.js";
import { warnOnce } from "../tracing/warn.js";
import type { Protocol } from "./entry.js";
import { busySenders, heldWork, type Sender, withinDeadline } from "./flush.js";
import { requestHeaders } from "./http.js";
import type { LastRequest } from "./last-delivery.js";
import { Outbox } from "./outbox.js";
import type { Parcel } from "./parcel.js";
import { RunFeed, TraceCollector } from "./run-feed.js";
import { type DeliverySettings, urlOf } from "./settings.js";
import type { DeliveryStats } from "./tally.js";

const TICK_MS = 250;
/** A finished run leaves at once, since its thread may soon be ended or frozen, unless a batch has just left. */
const BETWEEN_BATCHES_MS = 25;
/** A shorter run is sent once, whole. With the tick, a run of a second is always on its way. */
const SHOW_RUNNING_AFTER_MS = 700;

/** Follows runs and sends them in the background. Its timers never keep the process alive. */
export class Exporter implements Sender {
  readonly sink: FollowingSink;
  readonly #outbox: Outbox;
  readonly #collector = new TraceCollector();
  /** Runs that have changed since they were last collected. */
  #changed = new Set<RunFeed>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #tickedAt = Number.NEGATIVE_INFINITY;
  #isUrgent = false;

  constructor(
    private readonly protocol: Protocol,
    private readonly settings: DeliverySettings,
  ) {
    this.#outbox = new Outbox(protocol, settings);
    this.sink = Object.assign((trace: Trace) => this.#receive(trace), {
      [FOLLOW]: (recorder: Recorder) => this.#follow(recorder),
    });
  }

  get stats(): DeliveryStats {
    return { ...this.#outbox.tally.stats };
  }

  get flushTimeoutMs(): number {
    return this.settings.flushTimeoutMs;
  }

  readonly enqueue = (parcel: Parcel): void => {
    this.#outbox.add(parcel);
    this.#schedule(parcel.score !== undefined || (parcel.header !== undefined && parcel.header.status !== "running"));
  };

  flush(waitsForStreams = true): Promise<void> {
    return this.#outbox.patience.during(() => this.#flush(waitsForStreams));
  }

  async #flush(waitsForStreams: boolean): Promise<void> {
    let mark = 0;
    let isLate = false;
    const sendAll = () => {
      if (isLate) return undefined;
      this.#collect(0);
      mark = this.#outbox.mark;
      return this.#outbox.send(mark);
    };
    const held = heldWork(waitsForStreams);
    const work = Promise.all([sendAll(), held?.settled]).then(held && sendAll);
    isLate = !(await withinDeadline(work, this.settings.flushTimeoutMs));
    if (isLate) {
      held?.forget();
      await this.#outbox.giveUp(mark);
    }
    this.#restIfIdle();
  }

  *lastRequests(): Generator<LastRequest> {
    const { endpoint } = this.settings;
    if (!endpoint) return;
    this.#collect(0);
    const headers = requestHeaders(this.settings);
    for (const { path, body } of this.#outbox.lastBatches()) yield { url: urlOf(endpoint, path), headers, body };
  }

  #receive(trace: Trace): void {
    try {
      this.#collector.collect(trace, this.enqueue, this.settings.maxSpanBytes);
    } catch {
      warnOnce("a sink was called with something that is not a trace.");
    }
  }

  #follow(recorder: Recorder): RunObserver {
    const feed = new RunFeed(recorder, this.protocol.sendsRunning, this.settings.maxSpanBytes);
    const observe: RunObserver = (span) => {
      if (span) this.#changed.add(feed);
      else {
        this.#changed.delete(feed);
        feed.collect(this.enqueue);
      }
      this.#schedule();
    };
    this.#changed.add(feed);
    this.#schedule();
    return observe;
  }

  #collect(minimumAgeMs: number): void {
    const changed = this.#changed;
    // A long-lived Set chains its old tables together, which would carry finished runs into the old heap.
    this.#changed = new Set();
    for (const feed of changed) {
      const { finished, clock, trace } = feed.recorder;
      if (!finished && clock.now() - trace.startTime < minimumAgeMs) this.#changed.add(feed);
      else feed.collect(this.enqueue);
    }
  }

  #schedule(isFinished = false): void {
    const isUrgent = isFinished || this.#outbox.holdsFullBatch;
    if (this.#timer !== undefined && (this.#isUrgent || !isUrgent)) return;
    clearTimeout(this.#timer);
    busySenders().add(this);
    this.#isUrgent = isUrgent;
    const soonest = isFinished ? Math.max(this.#tickedAt + BETWEEN_BATCHES_MS - performance.now(), 0) : 0;
    this.#timer = outsideContext(() => setTimeout(() => this.#tick(), isUrgent ? soonest : TICK_MS));
    this.#timer.unref?.();
  }

  #tick(): void {
    this.#tickedAt = performance.now();
    this.#collect(SHOW_RUNNING_AFTER_MS);
    this.#timer = undefined;
    void this.#outbox.send(this.#outbox.mark).then(() => this.#restIfIdle());
    if (this.#changed.size > 0) this.#schedule();
  }

  #restIfIdle(): void {
    if (!this.#outbox.isEmpty || this.#changed.size > 0) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    busySenders().delete(this);
  }
}
