import { isJsonObject, type Json } from "../../../core/model/index.js";

const MAX_LINES = 200;
const MAX_LINE_LENGTH = 500;
const CONTEXT_LINES = 2;
/** How far ahead the two sides are searched for a line at which they agree again. */
const LOOKAHEAD = 200;

/** One line for each value, or for each line or sentence of a long text, so that a small change is a small diff. */
function linesOf(value: Json, path: string): string[] {
  const members = Array.isArray(value)
    ? value.map((item, index) => [`${path}[${index}]`, item] as const)
    : Object.entries(isJsonObject(value) ? value : {})
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([key, member]) => [path ? `${path}.${key}` : key, member] as const);
  if (members.length > 0) return members.flatMap(([memberPath, member]) => linesOf(member, memberPath));
  const pieces =
    typeof value === "string" && value.length > 120
      ? value.split(/(?<=\n|[.!?] )/).flatMap((piece) => piece.match(/[\s\S]{1,300}/gu) ?? [])
      : [value];
  return pieces.map((piece) => `${path}: ${JSON.stringify(piece)}`);
}

/** How many lines to take from each side to reach the nearest line that they share. */
function distanceToAgreement(before: string[], i: number, after: string[], j: number): [number, number] {
  const [beforeLeft, afterLeft] = [before.length - i, after.length - j];
  for (let distance = 1; distance <= Math.min(LOOKAHEAD, beforeLeft + afterLeft); distance++) {
    for (let removed = 0; removed <= distance && removed < beforeLeft; removed++) {
      if (before[i + removed] === after[j + distance - removed]) return [removed, distance - removed];
    }
  }
  return [beforeLeft, afterLeft];
}

/** A diff in which `-` is `before` and `+` is `after`, and the number of lines that differ. Undefined is an empty side. */
export function diffJson(before: Json | undefined, after: Json | undefined): { text: string; size: number } {
  const [left = [], right = []] = [before, after].map((side) => (side === undefined ? [] : linesOf(side, "")));
  const lines: string[] = [];
  let size = 0;
  for (let i = 0, j = 0; i < left.length || j < right.length; ) {
    if (left[i] === right[j]) {
      lines.push(`  ${left[i++]}`);
      j++;
      continue;
    }
    const [removed, added] = distanceToAgreement(left, i, right, j);
    for (const line of left.slice(i, i + removed)) lines.push(`- ${line}`);
    for (const line of right.slice(j, j + added)) lines.push(`+ ${line}`);
    [i, j, size] = [i + removed, j + added, size + removed + added];
  }
  const isNearChange = (index: number) =>
    lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some((line) => !line.startsWith(" "));
  const shown = lines.flatMap((line, index) => {
    if (isNearChange(index)) return line.slice(0, MAX_LINE_LENGTH);
    return index === 0 || isNearChange(index - 1) ? "  …" : [];
  });
  const rest = shown.length > MAX_LINES ? [`  … and ${shown.length - MAX_LINES} more lines`] : [];
  return { text: [...shown.slice(0, MAX_LINES), ...rest].join("\n"), size };
}
