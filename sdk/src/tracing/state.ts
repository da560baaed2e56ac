// The version changes only when a copy could no longer work with the objects that another copy shares.
const STATE = Symbol.for("tellwatch.sdk.v1");
const carrier = globalThis as { [STATE]?: object };

/**
 * Makes these members one per process. An app may load several copies of the SDK (two installs, ESM beside CJS, one
 * bundle per entry point), so objects reached from here are recognised by shape and never by `instanceof`.
 */
export function share<Members extends object>(initial: Members): Members {
  carrier[STATE] ??= {};
  return Object.assign(carrier[STATE], { ...initial, ...carrier[STATE] });
}

export const state = share({
  /** Counts runs and spans as they open, which tells the inner of two from the outer. */
  opened: 0,
  warned: new Set<string>(),
  /** Streams and other work that a flush waits for. */
  holds: new Set<Promise<unknown>>(),
  /** For each stream that a run returned and nobody has read: stops waiting for a reader, at once or in a moment. */
  unread: new Set<(isExiting: boolean) => void>(),
  /** What asynchronous sinks are still doing. */
  deliveries: new Set<Promise<unknown>>(),
  singletons: new Map<string, unknown>(),
});

/** The value that all copies of the SDK share under this name, made on first use. */
export function singleton<T>(name: string, create: () => T): T {
  if (!state.singletons.has(name)) state.singletons.set(name, create());
  return state.singletons.get(name) as T;
}

/** Keeps `work` in `pending` until it settles, whichever way. */
export function track(pending: Set<Promise<unknown>>, work: PromiseLike<unknown>): void {
  const forget = () => pending.delete(settled);
  const settled: Promise<unknown> = Promise.resolve(work).then(forget, forget);
  pending.add(settled);
}

/** Makes each flush that starts before `work` has settled wait for it, within the flush's own deadline. */
export function holdFlush(work: PromiseLike<unknown>): void {
  track(state.holds, work);
}
