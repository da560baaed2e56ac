import leven from "leven";

const folded = (name: string) =>
  name
    .slice(0, 64)
    .toLowerCase()
    .replace(/[\s_-]/g, "");

/** How many letters differ, apart from case and the marks between words. */
export const distanceOf = (a: string, b: string) => leven(folded(a), folded(b));

/** Ends a sentence about a name that is not among `names`. */
export function nearestHint(typed: string, names: Iterable<string>): string {
  const [nearest] = [...names].sort((a, b) => distanceOf(typed, a) - distanceOf(typed, b));
  return nearest === undefined ? "" : ` (the nearest is ${nearest})`;
}
