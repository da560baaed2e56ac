import type { Place } from "../../../core/conversation/index.js";
import type { Mark, SourcePlace } from "../../../src/analysis/views/types.js";
import { type Line, pathKey } from "./lines.js";

/** A stretch of a value that is drawn specially. */
export interface Decoration {
  start: number;
  end: number;
  /** It is a value that can be selected. */
  mark?: Mark;
  /** It is the selected value's source, or lies in a sentence that a finding quotes. */
  highlight?: "source" | "quote";
  /** It is on the field's name. */
  isName?: true | undefined;
}

interface Places {
  marks: Mark[];
  sources: SourcePlace[];
  quotes: Place[];
}

/** The decorations under one path of a span: by `pathKey`, in order of their start. */
export function decorationsIn(spanId: string | null, at: string, { marks, sources, quotes }: Places) {
  const byPath = new Map<string, Decoration[]>();
  const change = (place: Place, next: (list: Decoration[], stretch: Decoration) => Decoration[]) => {
    const key = pathKey(place.path);
    if (place.spanId !== spanId || !key.startsWith(at)) return;
    const [start, end] = place.range ?? [0, Infinity];
    const list = next(byPath.get(key) ?? [], { start, end });
    byPath.set(
      key,
      list.sort((a, b) => a.start - b.start),
    );
  };
  for (const mark of marks) change(mark, (list, stretch) => [...list, { ...stretch, mark }]);
  for (const { isName, ...place } of sources) {
    change(place, (list, stretch) => [...list, { ...stretch, highlight: "source", isName }]);
  }
  for (const quote of quotes) change(quote, withQuote);
  return byPath;
}

/** Decorations cannot nest, so a quote is cut around the values in it, which stay selectable. */
function withQuote(list: Decoration[], { start, end }: Decoration): Decoration[] {
  const gaps: Decoration[] = [];
  let done = start;
  const kept = list.map((one): Decoration => {
    if (one.end <= start || one.start >= end) return one;
    if (one.start > done) gaps.push({ start: done, end: one.start, highlight: "quote" });
    done = Math.max(done, one.end);
    return { highlight: "quote", ...one };
  });
  if (done < end) gaps.push({ start: done, end, highlight: "quote" });
  return [...kept, ...gaps];
}

/** The first line with the selected value or its source or, failing that, with the text to find; else -1. */
export function soughtLine(lines: Line[], decorations: Map<string, Decoration[]>, selected?: number, find?: string) {
  const isSought = ({ highlight, mark }: Decoration) => highlight === "source" || (mark && mark.value === selected);
  const holdsOne = ({ at, offset, text }: Line) =>
    decorations.get(at)?.some((one) => isSought(one) && one.start <= offset + text.length);
  const index = decorations.size > 0 ? lines.findIndex(holdsOne) : -1;
  const wanted = find?.toLowerCase();
  if (index >= 0 || !wanted) return index;
  return lines.findIndex(({ name = "", text }) => `${name} ${text}`.toLowerCase().includes(wanted));
}
