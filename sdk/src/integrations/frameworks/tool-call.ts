import { applyInContext, currentContext, moveTo } from "../../tracing/context.js";
import { askToRun, callOrReplay, type ResultHooks } from "../../tracing/intercepted-call.js";
import { RecordingSpan } from "../../tracing/recording-span.js";
import type { AnyFunction } from "../../tracing/span-call.js";
import { singleton } from "../../tracing/state.js";
import { isWrappedTool } from "../../tracing/wrapped-tools.js";
import { type PatchedCall, patchMethod } from "../http/patch.js";

/** A framework's objects are left alone unless this holds. */
export const isIntercepting = (): boolean => currentContext().interceptors.length > 0;

const patched = () => singleton("intercepted-methods", () => new WeakMap<object, Set<string>>());

export const isPatched = (target: unknown, method: string): boolean =>
  patched()
    .get(target as object)
    ?.has(method) === true;

/** Sends a method's calls through `call` wherever there is an interceptor. Doing it again does nothing. */
export function patchOnce(target: object, method: string, call: PatchedCall): void {
  const isFixed = Object.hasOwn(target, method) ? Object.isSealed(target) : !Object.isExtensible(target);
  if (isFixed || isPatched(target, method) || typeof Reflect.get(target, method) !== "function") return;
  patchMethod(target, method, call, isIntercepting);
  patched().set(target, (patched().get(target) ?? new Set<string>()).add(method));
}

export interface FrameworkToolCall extends ResultHooks {
  name: string;
  input: unknown;
  /** Undefined where the framework reports no span for the call, which then gets one here. */
  span: RecordingSpan | undefined;
  fn: AnyFunction;
  self: unknown;
  args: unknown[];
}

/** Makes a call of a framework's tool, unless an interceptor answers or refuses it. */
export function callFrameworkTool({ span: theirs, name, input, fn, ...call }: FrameworkToolCall): unknown {
  const start = { kind: "tool_call", name: theirs?.name ?? name, input: theirs?.input ?? input } as const;
  // The framework ends its own span, so a twin follows the result, and the tool's work stays under the framework's.
  const span = new RecordingSpan({ ...start, adoptable: !theirs }, currentContext(), theirs);
  const shown = theirs ?? span;
  shown.isIntercepted = true;
  const inShown = new Proxy(fn, {
    apply: (_fn, self, args) => applyInContext(moveTo(span.context, shown.context), fn, self, args),
  });
  return callOrReplay({ ...call, span, fn: inShown, byFramework: true });
}

/** For a tool that could not be patched. It rejects if the tool may not run. A wrapped function asks for itself. */
export async function askToRunUnpatched(span: RecordingSpan | undefined): Promise<void> {
  if (span && !isWrappedTool(span.name)) await askToRun(span, currentContext().interceptors, true);
}
