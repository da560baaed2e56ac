import { AsyncLocalStorage } from "node:async_hooks";
import type { TraceSink } from "../../../core/model/index.js";
import { chainWith, type Interceptor, isWatch } from "./interceptor.js";
import type { LiveSpan, LiveTrace } from "./live.js";
import type { OpenRun, Place } from "./place.js";
import type { RecordingSpan } from "./recording-span.js";
import { share } from "./state.js";
import { warnOnce } from "./warn.js";

export type Context = Place<RecordingSpan>;
export type CurrentRun = OpenRun<RecordingSpan>;

/** Tells which of our spans or runs a framework is inside, for frameworks that keep their own context. */
export type ContextSource = () => RecordingSpan | CurrentRun | undefined;

/** Holds the first list of tool calls that a request opened, for those of its functions that were already waiting. */
export interface RequestSlot {
  opened?: Pick<Context, "scope" | "requested"> | undefined;
}

const state = share({
  storage: new AsyncLocalStorage<Context>(),
  contextSources: [] as { name: string; read: ContextSource }[],
  /** One for each request that a server is handling. */
  requests: new AsyncLocalStorage<RequestSlot>(),
  /** For code that runs in no context of ours. */
  strayContext: undefined as Context | undefined,
});

// Not exported: an app without Node's types could not compile a declaration that names it.
const { storage } = state;

const OUTSIDE: Context = {
  recorder: undefined,
  span: undefined,
  scope: undefined,
  requested: undefined,
  callId: undefined,
  interceptors: [],
  capture: undefined,
};

export function currentContext(): Context {
  let context = storage.getStore() ?? state.strayContext ?? OUTSIDE;
  // Another version of the SDK may have made it.
  if (!context.interceptors) context = { ...OUTSIDE, ...context };
  const opened = context.scope ? undefined : currentRequest()?.opened;
  if (opened) context = { ...context, scope: opened.scope, requested: context.requested ?? opened.requested };
  // A `using` span cannot take its context back from the caller of an async function, so it is skipped there.
  for (let outer = context.span?.leftFor; outer; outer = context.span?.leftFor) context = moveTo(context, outer);
  for (const { read } of state.contextSources) context = deeperOf(context, read);
  return context;
}

/** `context`, at the place in a trace where `place` stands. */
export function moveTo(context: Context, place: Context): Context {
  const { recorder, span } = place;
  // A run's guard also holds for code that reaches the run from outside it, as through `session.span`.
  const guards = recorder === context.recorder ? undefined : place.interceptors?.filter(isWatch);
  const interceptors = guards?.length ? chainWith(guards, context.interceptors) : context.interceptors;
  return { ...context, recorder, span, requested: place.requested ?? context.requested, interceptors };
}

function deeperOf(context: Context, read: ContextSource): Context {
  try {
    const theirs = read();
    const ours = context.span ?? context.recorder;
    return theirs && theirs.order > (ours?.order ?? 0) ? moveTo(context, theirs.context) : context;
  } catch {
    return context;
  }
}

/** From now on the current span is the later opened of ours and the one that `read` gives. One source a name. */
export function addContextSource(name: string, read: ContextSource): void {
  state.contextSources = [...state.contextSources.filter((source) => source.name !== name), { name, read }];
}

export function withContext<T>(context: Context, fn: () => T): T {
  return storage.run(context, fn);
}

/** As `withContext`, with no closure to make for each traced call. */
export function applyInContext(
  context: Context,
  fn: (...args: never[]) => unknown,
  self: unknown,
  args: unknown[],
): unknown {
  return storage.run(context, Reflect.apply, fn, self, args);
}

/** The context as it was last set, with no regard to frameworks or ended spans. */
export const storedContext = (): Context | undefined => storage.getStore();

/** Runs the SDK's own background work, which must neither be traced nor keep a run in memory. */
export function outsideContext<T>(fn: () => T): T {
  return withContext(OUTSIDE, fn);
}

/** Makes `context` current for the rest of the calling code and all that it starts. */
export function enterContext(context: Context): void {
  try {
    storage.enterWith(context);
  } catch {
    warnOnce("this runtime cannot enter a context without a callback. Use withTraces(fn) and span(name, fn).");
  }
}

export const currentRequest = (): RequestSlot | undefined => state.requests.getStore();

export function enterRequest(slot: RequestSlot): void {
  try {
    state.requests.enterWith(slot);
  } catch {
    // `enterContext` says so, once the app needs it.
  }
}

/** Whether anything would see a span opened here. When not, nothing is copied. */
export function isRecording(context: Context): boolean {
  return context.recorder !== undefined || context.scope !== undefined || context.interceptors.length > 0;
}

/** The trace being recorded here, or undefined outside a run. */
export function currentTrace(): LiveTrace | undefined {
  return currentContext().recorder?.trace;
}

/** The innermost open span, or undefined outside one. */
export function currentSpan(): LiveSpan | undefined {
  const { recorder, span } = currentContext();
  return recorder && span;
}

/** The current run if it is sent through a client, as `client.session` is. Otherwise undefined. */
export function currentSession(): LiveTrace | undefined {
  const { recorder } = currentContext();
  return recorder?.isSession ? recorder.trace : undefined;
}

/** Model and tool calls made inside `fn`, in nested runs too, go through `interceptor`, and then through the outer ones. */
export function withInterceptor<T>(interceptor: Interceptor, fn: () => T): T {
  const context = currentContext();
  return withContext({ ...context, interceptors: [interceptor, ...context.interceptors] }, fn);
}

/**
 * In a process that serves one test at a time: calls that have lost their context, such as those of a queue's worker
 * that was started on import, go through `interceptor`.
 */
export function interceptStrayCalls(interceptor: Interceptor | undefined): void {
  state.strayContext = interceptor && { ...OUTSIDE, interceptors: [interceptor] };
}

/** Every run that starts inside `fn` hands its redacted trace to `sink`, and to nothing else. */
export function captureRuns<T>(sink: TraceSink, fn: () => T): T {
  return withContext({ ...currentContext(), capture: sink }, fn);
}
