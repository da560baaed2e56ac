import type { Span, Trace } from "../../../core/model/index.js";

/** The turns as one trace with the first input and the last reply. `steps` gives each turn's spans. */
function join(turns: Trace[], steps: (turn: Trace, index: number) => Span[]): Trace {
  const [first, last] = [turns[0] as Trace, turns.at(-1) as Trace];
  const spans = turns.flatMap(steps).map((span) => ({ ...span, traceId: first.id }));
  const metadata = Object.assign({}, ...turns.map((turn) => turn.metadata));
  return { ...last, id: first.id, input: first.input, startTime: first.startTime, metadata, spans };
}

/** The trace that is stored and evaluated. Where there are several turns, each is a span around its steps. */
export function joinedTurns(turns: Trace[]): Trace {
  return join(turns, ({ id: traceId, startTime, endTime, status, input, output, error, spans }, index) => {
    if (turns.length === 1) return spans;
    const id = traceId.slice(-16);
    const place = { id, traceId, parentId: null, kind: "custom", name: `turn ${index + 1}` } as const;
    const turn: Span = { ...place, startTime, endTime, status, input, output, error, usage: null, attributes: {} };
    return [turn, ...spans.map((span) => ({ ...span, parentId: span.parentId ?? id }))];
  });
}

/** The steps alone, so that an earlier reply cannot pass for the source of a later one. */
export function stepsOfTurns(turns: Trace[]): Trace {
  return join(turns, ({ spans }) => spans);
}
