import type { Span } from "../../core/model/index.js";

/** The time between the steps of a source that has no times: the least that keeps them in order. */
export const STEP_MS = 0.001;

function byStart(a: Span, b: Span): number {
  const byEnd = (a.endTime ?? Number.MAX_VALUE) - (b.endTime ?? Number.MAX_VALUE);
  return a.startTime - b.startTime || byEnd || (a.id < b.id ? -1 : 1);
}

/** In start order, with each parent before its children even where clocks disagree or parents form a ring. */
export function orderSpans(spans: Iterable<Span>): Span[] {
  const sorted = [...spans].sort(byStart);
  const waiting = new Map<string | null, Span>(sorted.map((span) => [span.id, span]));
  return sorted.flatMap(({ id }) => {
    const line: Span[] = [];
    for (let next = waiting.get(id); next; next = waiting.get(next.parentId)) {
      waiting.delete(next.id);
      line.push(next);
    }
    return line.reverse();
  });
}

/**
 * Stored spans are ordered by their times alone. Where a source lists spans with equal times in an order that would be
 * lost, the later ones are moved on by a microsecond each.
 */
export function keepListedOrder(spans: Span[]): Span[] {
  if (orderSpans(spans).every((span, index) => span === spans[index])) return spans;
  const seenAt = new Map<number, number>();
  return spans.map((span) => {
    const earlier = seenAt.get(span.startTime) ?? 0;
    seenAt.set(span.startTime, earlier + 1);
    if (earlier === 0) return span;
    const startTime = span.startTime + earlier * STEP_MS;
    return { ...span, startTime, endTime: span.endTime === null ? null : Math.max(span.endTime, startTime) };
  });
}
