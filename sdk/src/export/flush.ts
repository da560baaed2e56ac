import { singleton, state } from "../tracing/state.js";
import { deliverBeforeExit, type LastRequest } from "./last-delivery.js";
import { flushTimeoutOf } from "./settings.js";

export interface Sender {
  readonly flushTimeoutMs: number;
  /** Never rejects. */
  flush(waitsForStreams: boolean): Promise<void>;
  lastRequests(): Iterable<LastRequest>;
}

/** The senders, of every copy of the SDK, that have something unsent. */
export function busySenders(): Set<Sender> {
  return singleton("senders", () => {
    const senders = new Set<Sender>();
    // With nothing else left to run, no stream can end any more, so none is waited for.
    process.on?.("beforeExit", () => {
      for (const sender of senders) void sender.flush(false);
    });
    process.on?.("exit", () => {
      for (const sender of senders) deliverBeforeExit(sender.lastRequests(), sender.flushTimeoutMs);
    });
    return senders;
  });
}

/** The streams that are open now, or undefined when there is none to wait for. */
export function heldWork(isWanted: boolean): { settled: Promise<unknown>; forget(): void } | undefined {
  if (!isWanted || state.holds.size === 0) return undefined;
  for (const hurry of state.unread) hurry(false);
  const holds = [...state.holds];
  return {
    settled: Promise.all(holds),
    // A stream that its reader walked away from would otherwise hold up every later flush too.
    forget() {
      for (const hold of holds) state.holds.delete(hold);
    },
  };
}

/** False if the time ran out first. The timer keeps the process alive meanwhile. */
export function withinDeadline(work: Promise<unknown>, milliseconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    const done = () => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(done, done);
  });
}

/**
 * Resolves when every client and asynchronous sink has delivered what is recorded so far, with the streams that runs
 * have returned. It never rejects, so it can be handed to a platform's `waitUntil`.
 */
export async function flush(): Promise<void> {
  const flushSenders = () => [...busySenders()].map((sender) => sender.flush(false));
  const held = heldWork(true);
  const work = async () => {
    await Promise.all([held?.settled, ...flushSenders()]);
    // A stream's end finishes its run, and a sink may pass its trace on to a client.
    const isPassedOn = held !== undefined || state.deliveries.size > 0;
    await Promise.all(state.deliveries);
    if (isPassedOn) await Promise.all(flushSenders());
  };
  const timeouts = [...busySenders()].map((sender) => sender.flushTimeoutMs);
  const deadline = timeouts.length > 0 ? Math.max(...timeouts) : flushTimeoutOf(undefined);
  if (!(await withinDeadline(work(), deadline))) held?.forget();
}
