export class ReadOnlyError extends TypeError {}

function refuse(): never {
  throw new ReadOnlyError("it tried to change the run, which is read-only");
}

const REFUSALS = {
  set: refuse,
  defineProperty: refuse,
  deleteProperty: refuse,
  setPrototypeOf: refuse,
  preventExtensions: refuse,
};
const INSPECT = Symbol.for("nodejs.util.inspect.custom");

/**
 * A view that throws on any change, at any depth. Its parts are made as they are read, so it costs nothing for the
 * history that a run repeats, and one object always has the same view.
 */
export function readOnly<Value>(root: Value): Value {
  const views = new WeakMap<object, object>();
  function viewOf(value: unknown): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (!views.has(value)) views.set(value, createView(value));
    return views.get(value);
  }
  function createView(value: object): object {
    const get = (key: PropertyKey) => viewOf(Reflect.get(value, key));
    // A proxy may not hand out views of a frozen target's members, so its target is a blank, which console.log reads.
    const blank = Object.assign(Array.isArray(value) ? [] : {}, { [INSPECT]: () => value });
    return new Proxy(blank, {
      ...REFUSALS,
      get: (_, key) => (key === INSPECT ? undefined : get(key)),
      has: (_, key) => key in value,
      ownKeys: () => Reflect.ownKeys(value),
      getOwnPropertyDescriptor(_, key) {
        const own = Reflect.getOwnPropertyDescriptor(value, key);
        if (key === "length" && Array.isArray(value)) return { ...own, writable: true };
        return own && { get: () => get(key), enumerable: own.enumerable, configurable: true };
      },
    });
  }
  return viewOf(root) as Value;
}
