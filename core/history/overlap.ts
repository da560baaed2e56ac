/** `count` items that stand at `from` in an earlier list, and at `at` in a later one. */
export interface Overlap<Tag> {
  tag: Tag;
  from: number;
  at: number;
  count: number;
}

/** Enough for the threads of agents that work side by side. */
const REMEMBERED = 16;
const SHORTEST_OVERLAP = 4;

function overlapAround(earlier: readonly unknown[], later: readonly unknown[], anchor: number) {
  let from = anchor;
  let at = later[from] === earlier[from] ? from : later.indexOf(earlier[from]);
  let count = 0;
  if (at < 0) return { from, at, count };
  const most = Math.min(earlier.length - from, later.length - at);
  while (count < most && earlier[from + count] === later[at + count]) count++;
  for (; from > 0 && at > 0 && earlier[from - 1] === later[at - 1]; from--, at--) count++;
  return { from, at, count };
}

/** Looks only at the middle, the start and the end of `earlier`, which is where agents keep what they keep. */
function longestOverlap(earlier: readonly unknown[], later: readonly unknown[]) {
  let best = overlapAround(earlier, later, earlier.length >> 1);
  for (const anchor of best.count * 2 > earlier.length ? [] : [0, earlier.length - 1]) {
    const found = overlapAround(earlier, later, anchor);
    if (found.count > best.count) best = found;
  }
  return best;
}

/**
 * The latest list of each thread, to find which of them a new one goes on from, even where its start or its end has
 * been rewritten. Items are compared by identity. Each list has a tag of the caller's.
 */
export class RecentLists<Tag> {
  #lists: { items: readonly unknown[]; tag: Tag }[] = [];

  /** Remembers `items` under the tag that `tagOf` makes of its longest overlap, and returns that tag. */
  add(items: readonly unknown[], tagOf: (overlap: Overlap<Tag> | undefined) => Tag): Tag {
    let best: (Overlap<Tag> & { place: number; isMost: boolean }) | undefined;
    for (const [place, { items: earlier, tag }] of this.#lists.entries()) {
      const found = longestOverlap(earlier, items);
      const isEqual = found.count === items.length && found.count === earlier.length;
      if ((isEqual || found.count >= SHORTEST_OVERLAP) && found.count > (best?.count ?? 0)) {
        best = { tag, ...found, place, isMost: found.count * 2 > earlier.length };
        if (found.count >= items.length - SHORTEST_OVERLAP) break;
      }
    }
    const tag = tagOf(best);
    if (best?.isMost) this.#lists.splice(best.place, 1);
    if (this.#lists.unshift({ items, tag }) > REMEMBERED) this.#lists.pop();
    return tag;
  }

  clear(): void {
    this.#lists = [];
  }
}
