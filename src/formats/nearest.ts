import leven from "leven";

const folded = (name: string) =>
  name
    .slice(0, 64)
    .toLowerCase()
    .replace(/[\s_-]/g, "");

/** How many letters differ, apart from case and the marks between words. */
export const distanceOf = (a: string, b: string) => leven(folded(a), folded(b));

/** Ends a sentence about a name that is not among `names`. One that differs in most of its letters is no hint. */
export function nearestHint(typed: string, names: Iterable<string>): string {
  const isNear = (name: string) => 2 * distanceOf(typed, name) <= Math.max(folded(typed).length, folded(name).length);
  const [nearest] = [...names].filter(isNear).sort((a, b) => distanceOf(typed, a) - distanceOf(typed, b));
  return nearest === undefined ? "" : ` (the nearest is ${nearest})`;
}
