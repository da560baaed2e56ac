import { withContext } from "./context.js";
import { followIterator, generatorKindOf, type IteratorListener, YieldedItems } from "./iterators.js";
import type { LiveTrace } from "./live.js";
import { followPromise, followThenable, hasMethod, isPlainPromise, overrideMethod } from "./promises.js";
import type { Recorder } from "./recorder.js";
import { holdFlush, singleton, state } from "./state.js";
import { watchStream } from "./streams.js";

/** How long a run waits for someone to start reading the stream that it returned, and how long a flush does. */
const UNREAD_AFTER_MS = 60_000;
const UNREAD_IN_FLUSH_MS = 1000;

/** Calls `fn` inside the run, and finishes the run when the result is complete: returned, settled or read to its end. */
export function callInRun<T>(recorder: Recorder, fn: (trace: LiveTrace) => T): T {
  let hasSettled = false;
  const settlement = {
    fulfilled(value: unknown) {
      if (hasSettled) return;
      hasSettled = true;
      if (followReturnedStream(recorder, value)) return;
      recorder.trace.returned(value);
      recorder.finish();
    },
    rejected: (error: unknown) => fail(recorder, error),
  };
  let result: T;
  try {
    result = withContext(recorder.context, () => fn(recorder.trace));
  } catch (error) {
    fail(recorder, error);
    throw error;
  }
  if (!hasMethod(result, "then")) settlement.fulfilled(result);
  else if (isPlainPromise(result as object)) return followPromise(result as Promise<unknown>, settlement) as T;
  else if (!followThenable(result as PromiseLike<unknown>, recorder.context, settlement)) recorder.finish();
  return result;
}

function fail(recorder: Recorder, error: unknown): void {
  if (recorder.finished) return;
  recorder.trace.threw(error);
  recorder.finish();
}

/** A run that returns a stream lasts as long as the stream, and a flush waits for it. False for any other value. */
function followReturnedStream(recorder: Recorder, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const items = generatorKindOf(value) ? new YieldedItems() : undefined;
  let wasAsked = false;
  let release: (() => void) | undefined;
  const stop = (end: () => void) => {
    if (!recorder.finished) recorder.trace.returned(items ? items.list() : null);
    end();
    release?.();
  };
  const listener: IteratorListener = {
    asked: () => (wasAsked = true),
    yielded: (item) => items?.add(item),
    done: (_value, early) => stop(() => recorder.finish(early ? { status: "cancelled" } : {})),
    failed: (error) => stop(() => fail(recorder, error)),
  };
  const isBeingRead = items ? undefined : watchStream(value, listener);
  const isFollowed = items
    ? followIterator(value as Generator, recorder.context, listener)
    : isBeingRead !== undefined || followIterable(recorder, value, listener);
  if (!isFollowed) return false;

  const stopWaiting = awaitReader(() => {
    if (!wasAsked && !isBeingRead?.()) listener.done(undefined, false);
  });
  holdFlush(new Promise<void>((resolve) => (release = resolve)).then(stopWaiting));
  return true;
}

/** Calls `giveUp` when a reader can be awaited no longer, unless the function that this returns is called first. */
function awaitReader(giveUp: () => void): () => void {
  const timers: ReturnType<typeof setTimeout>[] = [];
  const giveUpIn = (milliseconds: number) => {
    const timer = setTimeout(giveUp, milliseconds);
    timer.unref?.();
    timers.push(timer);
  };
  const hurry = (isExiting: boolean) => (isExiting ? giveUp() : giveUpIn(UNREAD_IN_FLUSH_MS));
  singleton("unread-at-exit", () => {
    const giveUpAll = () => {
      for (const each of state.unread) each(true);
    };
    process.prependListener("beforeExit", giveUpAll).prependListener("exit", giveUpAll);
  });
  giveUpIn(UNREAD_AFTER_MS);
  state.unread.add(hurry);
  return () => {
    state.unread.delete(hurry);
    for (const timer of timers) clearTimeout(timer);
  };
}

/** Such as a model's reply. With no stream open, an iterable is a finished result that can also be paged. */
function followIterable(recorder: Recorder, value: object, listener: IteratorListener): boolean {
  if (!recorder.hasOpenStreams || !hasMethod(value, Symbol.asyncIterator)) return false;
  const open = (value as AsyncIterable<unknown>)[Symbol.asyncIterator];
  return overrideMethod(value, Symbol.asyncIterator, () => {
    const iterator = open.call(value);
    followIterator(iterator, recorder.context, listener);
    return iterator;
  });
}
