import { ATTRIBUTE } from "../../../core/model/index.js";
import { applyInContext } from "./context.js";
import type { Outcome } from "./interceptor.js";
import { followIterator, generatorKindOf, YieldedItems } from "./iterators.js";
import type { SpanEnding } from "./live.js";
import { followPromise, followThenable, hasMethod, isPlainPromise, type Settlement } from "./promises.js";
import type { RecordingSpan } from "./recording-span.js";
import { holdFlush } from "./state.js";

export type AnyFunction = (...args: never[]) => unknown;
type Delivery = NonNullable<Outcome["delivery"]>;

export interface CallHooks {
  /** Records a result that is more than the span's output. */
  describe?: ((result: unknown) => SpanEnding) | undefined;
  /** `settled` is what the call returned or threw. */
  ended?: ((delivery: Delivery, settled: unknown) => void) | undefined;
}

/** Calls `fn` inside `span`, and ends the span when the result is complete: returned, settled or read to its end. */
export function callInSpan(
  span: RecordingSpan,
  fn: AnyFunction,
  self: unknown,
  args: unknown[],
  hooks?: CallHooks,
): unknown {
  const call = new SpanCall(span, args, hooks);
  let result: unknown;
  try {
    result = applyInContext(span.context, fn, self, args);
  } catch (error) {
    call.rejected(error);
    throw error;
  }
  return call.follow(result);
}

class SpanCall implements Settlement {
  #delivery: Delivery = "value";
  #ended = false;
  #settled: unknown = null;

  constructor(
    private readonly span: RecordingSpan,
    private readonly args: unknown[],
    private readonly hooks: CallHooks | undefined,
  ) {}

  follow(result: unknown): unknown {
    if (!hasMethod(result, "then")) {
      this.fulfilled(result);
      return result;
    }
    this.#delivery = "promise";
    const thenable = result as PromiseLike<unknown>;
    if (isPlainPromise(thenable)) return followPromise(thenable, this);
    const endUnseen = () => this.#end({ attributes: { [ATTRIBUTE.partialOutput]: true } });
    if (followThenable(thenable, this.span.context, this)) this.span.onRunEnd(endUnseen);
    else endUnseen();
    return result;
  }

  fulfilled(value: unknown): void {
    if (this.#ended) return;
    this.#settled = value;
    const generatorKind = generatorKindOf(value);
    if (generatorKind && this.#followGenerator(value as Generator)) this.#delivery = generatorKind;
    else if (this.hooks?.describe) this.#end(this.hooks.describe(value));
    else {
      this.span.returned(value);
      this.#end();
    }
  }

  rejected(error: unknown): void {
    if (this.#ended) return;
    this.#settled = error;
    if (this.span.status === "running") this.span.threw(error);
    this.#end(this.args.some(holdsAbortedSignal) ? { status: "cancelled" } : undefined);
  }

  #followGenerator(generator: Generator): boolean {
    const { span } = this;
    const items = new YieldedItems(span.keepsBytes);
    let isAwaited = false;
    let release: (() => void) | undefined;
    const stop = (end: () => void) => {
      if (!this.#ended) span.returned(items.list());
      end();
      release?.();
    };
    const stopEarly = () => this.#end({ status: "cancelled", attributes: { [ATTRIBUTE.partialOutput]: true } });
    span.onRunEnd(() => {
      if (isAwaited) holdFlush(new Promise<void>((resolve) => (release = resolve)));
      else stop(stopEarly);
    });
    return followIterator(generator, span.context, {
      asked: () => (isAwaited = true),
      yielded: (item) => {
        isAwaited = false;
        if (!this.#ended) items.add(item);
      },
      done: (value, early) => stop(early ? stopEarly : () => this.#end({ attributes: { return_value: value } })),
      failed: (error) => stop(() => this.rejected(error)),
    });
  }

  #end(ending?: SpanEnding): void {
    if (this.#ended) return;
    this.#ended = true;
    this.span.end(ending);
    this.hooks?.ended?.(this.#delivery, this.#settled);
  }
}

/** Cancellation is told from the signal, because the reason that it throws can be any value. */
function holdsAbortedSignal(argument: unknown): boolean {
  try {
    const { signal, abortSignal } = Object(argument) as Record<string, unknown>;
    return [argument, signal, abortSignal].some((value) => value instanceof AbortSignal && value.aborted);
  } catch {
    return false;
  }
}
