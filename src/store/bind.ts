type Operation<Context> = (context: Context, ...rest: never[]) => Promise<unknown>;

/** Operations without their first parameter. */
export type Bound<Operations> = {
  [Name in keyof Operations]: Operations[Name] extends (context: never, ...rest: infer Rest) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

/** Gives each operation its context. `settled` waits for the calls that are under way. */
export function bindAll<Context, Operations extends Record<string, Operation<Context>>>(
  context: Context,
  operations: Operations,
) {
  const underWay = new Set<Promise<unknown>>();
  const bind =
    (operation: Operation<Context>) =>
    (...rest: never[]) => {
      const call = operation(context, ...rest).finally(() => underWay.delete(call));
      underWay.add(call);
      return call;
    };
  const entries = Object.entries(operations).map(([name, operation]) => [name, bind(operation)]);
  return { bound: Object.fromEntries(entries) as Bound<Operations>, settled: () => Promise.allSettled(underWay) };
}
