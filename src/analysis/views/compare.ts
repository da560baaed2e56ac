import { diffArrays } from "diff";
import { canonicalJson, type Json, structured } from "../../../core/model/index.js";
import { clip } from "./clip.js";
import { contentsOf, type WholeEntry } from "./entries.js";
import type { ComparedStep, ComparisonRow, TraceDiff } from "./types.js";

const PREVIEW_SIZE = 200;
/** Alignment costs the square of the number of edits. Past this many, steps are paired in order instead. */
const MAX_EDITS = 1000;

interface Keyed {
  step: ComparedStep;
  /** Equal for steps that do the same thing. */
  shape: number;
  /** Equal for steps that also have the same content. */
  content: number;
}

/** Aligns two transcripts: first on steps that are the same, and between those on steps of the same kind and name. */
export function compareEntries(a: WholeEntry[], b: WholeEntry[]): TraceDiff {
  const numbers = new Map<string, number>();
  const numberOf = (text: string) => numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;
  const keyed = (entries: WholeEntry[]) => entries.flatMap((entry, index) => keyedStep(entry, index, numberOf) ?? []);

  const rows: ComparisonRow[] = [];
  const pair = (left?: Keyed, right?: Keyed) =>
    rows.push({ a: left?.step ?? null, b: right?.step ?? null, same: left?.content === right?.content });
  const inOrder = (left: Keyed[], right: Keyed[]) => {
    for (let at = 0; at < Math.max(left.length, right.length); at++) pair(left[at], right[at]);
  };
  align(keyed(a), keyed(b), "content", pair, (left, right) => align(left, right, "shape", pair, inOrder));
  const first = rows.findIndex(({ same }) => !same);
  return { rows, firstDivergence: first < 0 ? null : first };
}

function align(
  a: Keyed[],
  b: Keyed[],
  by: "shape" | "content",
  onMatch: (a?: Keyed, b?: Keyed) => void,
  onGap: (a: Keyed[], b: Keyed[]) => void,
) {
  const keys = (steps: Keyed[]) => steps.map((step) => step[by]);
  const changes = diffArrays(keys(a), keys(b), { maxEditLength: MAX_EDITS }) ?? [];
  let [atA, atB, gapA, gapB] = [0, 0, 0, 0];
  for (const { added, removed, count } of changes) {
    if (added) atB += count;
    else if (removed) atA += count;
    else {
      onGap(a.slice(gapA, atA), b.slice(gapB, atB));
      for (let step = 0; step < count; step++) onMatch(a[atA++], b[atB++]);
      [gapA, gapB] = [atA, atB];
    }
  }
  onGap(a.slice(gapA), b.slice(gapB));
}

function keyedStep(entry: WholeEntry, index: number, numberOf: (text: string) => number): Keyed | undefined {
  const failure = "failure" in entry ? entry.failure?.message : undefined;
  // A reply that only asks for tools is told by the calls that follow it.
  if (entry.kind === "reply" && !entry.text && entry.asksFor.length > 0 && !failure) return undefined;
  const label = entry.kind === "reply" ? "assistant" : entry.kind === "message" ? entry.role : entry.name;
  const contents = entry.kind === "reply" ? [entry.text] : contentsOf(entry);
  const values = contents.map((content) => structured(content?.value ?? null));
  const shape = `${entry.kind} ${label}`;
  const preview = previewOf(values[0] ?? null);
  return {
    step: { entry: index, spanId: entry.spanId, kind: entry.kind, label, preview, failed: failure !== undefined },
    shape: numberOf(shape),
    content: numberOf(canonicalJson([shape, failure ?? null, ...values])),
  };
}

function previewOf(value: Json): string {
  const start = clip(value, PREVIEW_SIZE).value;
  return typeof start === "string" ? start : start === null ? "" : JSON.stringify(start);
}
