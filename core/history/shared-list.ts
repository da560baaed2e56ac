import { type Json, type JsonObject, setMember } from "../model/index.js";
import { RecentLists } from "./overlap.js";

/** A shorter list is held as a plain array. */
const LONGEST_PLAIN_LIST = 64;
const CACHED_ARRAYS = 4;

/** The lists of one family that were last written out. */
export type ListCache = Map<SharedList, Json[]>;

const clamp = (value: number, most: number) => Math.min(Math.max(value, 0), most);

/** A list in memory that holds only what it adds to a slice of another. */
export class SharedList {
  readonly length: number;
  #plain: Json[] | undefined;

  constructor(
    private readonly cache: ListCache = new Map(),
    readonly before: Json[] = [],
    readonly slice?: { list: SharedList; from: number; count: number },
    readonly after: Json[] = [],
  ) {
    this.length = before.length + (slice?.count ?? 0) + after.length;
  }

  /**
   * Makes this list a member of `owner`. To any reader it is an array, but a long one is built when it is read: the
   * histories of a run would otherwise take memory in the square of its length. Nobody may change that array.
   */
  attach(owner: JsonObject, key: string): void {
    if (this.length <= LONGEST_PLAIN_LIST) {
      this.#plain ??= this.#build();
      setMember(owner, key, this.#plain);
      return;
    }
    const member = { enumerable: true, configurable: true };
    const set = (value: Json) => Object.defineProperty(owner, key, { ...member, writable: true, value });
    const get = Object.assign(() => this.#items(), { list: this });
    Object.defineProperty(owner, key, { ...member, get, set });
  }

  /** The long list that is attached there, for a reader that needs only what it adds. */
  static at(owner: JsonObject, key: string): SharedList | undefined {
    return (Object.getOwnPropertyDescriptor(owner, key)?.get as { list?: SharedList } | undefined)?.list;
  }

  /** This list with more items after it. */
  concat(items: Json[]): SharedList {
    return new SharedList(this.cache, [], { list: this, from: 0, count: this.length }, items);
  }

  #items(): Json[] {
    const { cache } = this;
    const items = cache.get(this) ?? this.#build();
    cache.delete(this);
    cache.set(this, items);
    if (cache.size > CACHED_ARRAYS) cache.delete(cache.keys().next().value as SharedList);
    return items;
  }

  #build(): Json[] {
    const heads: Json[][] = [];
    const tails: Json[][] = [];
    let [start, end] = [0, this.length];
    for (let list: SharedList | undefined = this; list && start < end; list = list.slice?.list) {
      const built = list.#plain ?? this.cache.get(list);
      if (built) {
        heads.push(start === 0 && end === built.length ? built : built.slice(start, end));
        break;
      }
      const { before, after } = list;
      const { from = 0, count = 0 } = list.slice ?? {};
      if (start < before.length) heads.push(before.slice(start, end));
      [start, end] = [start - before.length, end - before.length];
      if (end > count) tails.push(after.slice(Math.max(start - count, 0), end - count));
      [start, end] = [from + clamp(start, count), from + clamp(end, count)];
    }
    const pieces = heads.concat(tails.reverse());
    // `concat` copies memory where `flat` reads item by item, but a call takes only so many arguments.
    return pieces.length < 10_000 ? ([] as Json[]).concat(...pieces) : ((pieces as unknown[][]).flat() as Json[]);
  }
}

/** Holds the histories of one run, each as what it adds to an earlier one. */
export class Histories {
  readonly #recent = new RecentLists<SharedList>();
  readonly #cache: ListCache = new Map();

  /** Makes `items` a member of `owner`, as `SharedList.attach` does. */
  hold(owner: JsonObject, key: string, items: Json[]): void {
    if (items.length <= LONGEST_PLAIN_LIST) {
      setMember(owner, key, items);
      return;
    }
    const list = this.#recent.add(items, (overlap) => {
      if (!overlap) return new SharedList(this.#cache, items);
      const { tag: list, from, at, count } = overlap;
      return new SharedList(this.#cache, items.slice(0, at), { list, from, count }, items.slice(at + count));
    });
    list.attach(owner, key);
  }
}
