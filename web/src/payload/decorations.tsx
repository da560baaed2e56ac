import { createContext, type MouseEvent, type ReactNode, use } from "react";
import type { Place } from "../../../core/conversation/index.js";
import type { Mark } from "../../../src/analysis/views/types.js";
import type { Decoration } from "./stretches.js";

export interface ValueSelection {
  selected: number | undefined;
  /** Where the selected value came from. */
  sources: Place[];
  /** Values that a finding is about. */
  flagged: Set<number | null>;
  /** Sentences that a finding quotes. */
  quotes: Place[];
  /** Text that is being looked for. */
  find: string | undefined;
  hrefOf: (mark: Mark) => string;
  select: (mark: Mark) => void;
}

export const ValueSelectionContext = createContext<ValueSelection | undefined>(undefined);

const HINTS: Partial<Record<Mark["origin"], string>> = {
  nowhere: "No source: the agent was never given this",
  composed: "The model's own words",
  derived: "Worked out from known values",
  unknown: "The source cannot be known",
};

export function Decorated({ decoration, children }: { decoration: Decoration | undefined; children: ReactNode }) {
  const { mark, highlight } = decoration ?? {};
  const inner = mark ? <Value mark={mark}>{children}</Value> : children;
  return highlight ? <mark className={highlight}>{inner}</mark> : inner;
}

function Value({ mark, children }: { mark: Mark; children: ReactNode }) {
  const selection = use(ValueSelectionContext);
  if (!selection) return children;
  const onClick = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    selection.select(mark);
  };
  return (
    <a
      className="value"
      href={selection.hrefOf(mark)}
      title={HINTS[mark.origin] ?? "Show where this came from"}
      aria-current={selection.selected === mark.value || undefined}
      data-origin={mark.origin}
      data-flagged={selection.flagged.has(mark.value) || undefined}
      draggable={false}
      onClick={onClick}
    >
      {children}
    </a>
  );
}

/** `text`, which starts at `offset` in its string, split at the decorations that reach into it. */
export function decorate(text: string, offset: number, decorations: Decoration[]): ReactNode[] {
  const parts: ReactNode[] = [];
  let done = 0;
  for (const decoration of decorations) {
    const { start, end } = decoration;
    const [from, to] = [Math.max(done, start - offset), Math.min(text.length, end - offset)];
    if (from >= to) continue;
    parts.push(
      text.slice(done, from),
      <Decorated key={from} decoration={decoration}>
        {text.slice(from, to)}
      </Decorated>,
    );
    done = to;
  }
  return [...parts, text.slice(done)];
}
