import { cutMarker } from "../../../core/model/index.js";
import { type Context, withContext } from "./context.js";
import { fromExactJson, toExactJson } from "./exact-json.js";
import { hasMethod, overrideMethod } from "./promises.js";
import { Copier } from "./to-json.js";

const MAX_ITEMS = 10_000;

type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>;
type Method = (...args: unknown[]) => IteratorResult<unknown> | Promise<IteratorResult<unknown>>;

export interface IteratorListener {
  /** The reader has asked for an item. */
  asked(): void;
  yielded(item: unknown): void;
  /** `early`: the reader stopped it, as `break` does. */
  done(value: unknown, early: boolean): void;
  failed(error: unknown): void;
}

export function generatorKindOf(value: unknown): "iterator" | "async-iterator" | undefined {
  if (!hasMethod(value, "next") || !hasMethod(value, "throw")) return undefined;
  if (hasMethod(value, Symbol.asyncIterator)) return "async-iterator";
  return hasMethod(value, Symbol.iterator) ? "iterator" : undefined;
}

/** Runs each step of the iterator in `context` and reports it. It never reads ahead of the app. */
export function followIterator(iterator: AnyIterator, context: Context, listener: IteratorListener): boolean {
  const failed = (error: unknown): never => {
    listener.failed(error);
    throw error;
  };
  const follow = (name: "next" | "return" | "throw") => {
    const method = iterator[name] as Method;
    const stepped = (step: IteratorResult<unknown>) => {
      if (step?.done) listener.done(step.value, name === "return");
      else listener.yielded(step?.value);
      return step;
    };
    return overrideMethod(iterator, name, (...args: unknown[]) => {
      listener.asked();
      let step: ReturnType<Method>;
      try {
        step = withContext(context, () => method.apply(iterator, args));
      } catch (error) {
        return failed(error);
      }
      return hasMethod(step, "then")
        ? (step as Promise<IteratorResult<unknown>>).then(stepped, failed)
        : stepped(step as IteratorResult<unknown>);
    });
  };
  return (["next", "return", "throw"] as const).filter((name) => hasMethod(iterator, name)).every(follow);
}

/** What a generator has yielded, each item as it was at that moment. */
export class YieldedItems {
  readonly #items: unknown[] = [];
  #leftOut = 0;

  constructor(private readonly keepsBytes = false) {}

  add(item: unknown): void {
    if (this.#items.length < MAX_ITEMS) this.#items.push(this.#copyOf(item));
    else this.#leftOut++;
  }

  list(): unknown[] {
    return this.#leftOut > 0 ? [...this.#items, cutMarker(`${this.#leftOut} items`)] : this.#items;
  }

  /** With its types, which the span notes when it is given the list. */
  #copyOf(item: unknown): unknown {
    const copier = new Copier();
    const copy = copier.copy(item);
    return copier.isInexact ? fromExactJson(toExactJson(item, this.keepsBytes)) : copy;
  }
}
