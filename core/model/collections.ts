export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** The index of the first item past `position`, in a list that is in order of position. */
export function indexAfter<Item>(items: readonly Item[], position: number, positionOf: (item: Item) => number): number;
export function indexAfter(items: readonly { position: number }[], position: number): number;
export function indexAfter(
  items: readonly { position: number }[],
  position: number,
  positionOf = (item: { position: number }) => item.position,
): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (positionOf(items[middle] as { position: number }) > position) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** `compute`, run once for each key. */
export function cached<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => {
    let value = values.get(key);
    if (value === undefined && !values.has(key)) {
      value = compute(key);
      values.set(key, value);
    }
    return value as Value;
  };
}

/** `compute` for short texts that recur from run to run, such as names. It forgets them all when it has too many. */
export function cachedByName<Value>(compute: (name: string) => Value): (name: string) => Value {
  const values = new Map<string, Value>();
  return (name) => {
    let value = values.get(name);
    if (value !== undefined) return value;
    value = compute(name);
    if (values.size >= 5000) values.clear();
    if (name.length <= 100) values.set(name, value);
    return value;
  };
}

/** `compute`, run when first needed. */
export function lazy<Value>(compute: () => Value): () => Value {
  let computed: { value: Value } | undefined;
  return () => {
    computed ??= { value: compute() };
    return computed.value;
  };
}
