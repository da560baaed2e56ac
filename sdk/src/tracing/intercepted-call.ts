import { isJsonObject, type JsonObject } from "../../../core/model/index.js";
import { type Context, currentInterceptor } from "./context.js";
import type { Interception, Outcome } from "./interceptor.js";
import type { RecordingSpan } from "./recording-span.js";
import { type AnyFunction, type CallHooks, callInSpan } from "./span-call.js";
import { fromSpanError } from "./span-error.js";
import { toJson } from "./to-json.js";

type Delivery = NonNullable<Outcome["delivery"]>;

export interface InterceptableCall {
  span: RecordingSpan;
  /** Where the call was made. */
  parent: Context;
  fn: AnyFunction;
  self: unknown;
  args: unknown[];
  describe?: CallHooks["describe"];
  /** Turns a replayed outcome into what `fn` would have returned. A copy of its output by default. */
  revive?: (outcome: Outcome) => unknown;
}

/** Makes a model or tool call in its span, unless the context's interceptor answers it. */
export function callOrReplay({ span, parent, fn, self, args, describe, revive }: InterceptableCall): unknown {
  const interceptor = currentInterceptor(parent);
  if (!interceptor) return callInSpan(span, fn, self, args, describe && { describe });

  let interception: Interception;
  try {
    interception = interceptor.begin({
      kind: span.kind === "llm_call" ? "llm" : "tool",
      name: span.name,
      input: span.input,
      ...(span.model && isJsonObject(span.input) && !span.input.model && { model: span.model }),
    });
  } catch (error) {
    return callInSpan(span, () => deliver(deliveryOf(fn), null, { error }), self, args);
  }
  if ("replay" in interception) {
    const { replay } = interception;
    const failure = replay.error && { error: Object.assign(fromSpanError(replay.error), replay.errorFields) };
    const output = replay.isVoid ? undefined : toJson(replay.output);
    const result = revive && !failure ? revive(replay) : output;
    return callInSpan(span, () => deliver(replay.delivery ?? deliveryOf(fn), result, failure), self, args, {
      describe,
    });
  }
  const recording = interception;
  const ended = (delivery: Delivery, settled: unknown) => {
    const { output, error, usage } = span;
    const ending = error ? { error, ...fieldsOf(settled) } : settled === undefined && { isVoid: true as const };
    recording.record({ output, delivery, ...ending, ...(usage && { usage }) });
  };
  return callInSpan(span, fn, self, args, { describe, ended });
}

/** Read without running getters. Objects are left out, since an HTTP client's error holds its whole request. */
function fieldsOf(thrown: unknown): Pick<Outcome, "errorFields"> {
  if (typeof thrown !== "object" || thrown === null) return {};
  const fields = Object.entries(Object.getOwnPropertyDescriptors(thrown))
    .filter(([key, { enumerable }]) => enumerable && !["name", "message", "stack"].includes(key))
    .flatMap(([key, { value }]) => (["string", "number", "boolean"].includes(typeof value) ? [[key, value]] : []));
  return fields.length > 0 ? { errorFields: toJson(Object.fromEntries(fields)) as JsonObject } : {};
}

const DELIVERY_BY_FUNCTION_KIND = new Map<unknown, Delivery>([
  ["AsyncFunction", "promise"],
  ["GeneratorFunction", "iterator"],
  ["AsyncGeneratorFunction", "async-iterator"],
]);

function deliveryOf(fn: AnyFunction): Delivery {
  return DELIVERY_BY_FUNCTION_KIND.get(Reflect.get(fn, Symbol.toStringTag)) ?? "value";
}

function deliver(delivery: Delivery, result: unknown, failure: { error: unknown } | undefined): unknown {
  function* items() {
    if (Array.isArray(result)) yield* result;
    if (failure) throw failure.error;
  }
  async function* asyncItems() {
    yield* items();
  }
  if (delivery === "iterator") return items();
  if (delivery === "async-iterator") return asyncItems();
  if (delivery === "promise") return failure ? Promise.reject(failure.error) : Promise.resolve(result);
  if (failure) throw failure.error;
  return result;
}
