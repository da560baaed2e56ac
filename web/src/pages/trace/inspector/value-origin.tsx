import { ArrowRight } from "lucide-react";
import { useMemo } from "react";
import type { Operation } from "../../../../../src/analysis/provenance/types.js";
import type { DerivationView, SourceView, ValueDetail } from "../../../../../src/analysis/views/types.js";
import { useNarrowScreen } from "../../../lib/narrow-screen.js";
import { Payload } from "../../../payload/payload.js";
import { Button } from "../../../ui/button.js";
import { sourcesOf, useTrace } from "../trace-state.js";

const UNKNOWN_REASONS = {
  masked: "Part of what the model saw is masked, so the source may be there.",
  cut: "Part of what the model saw was too long to keep, so the source may be there.",
  unrecorded: "The trace does not hold all that the model saw, so the source may be outside it.",
  attachment: "The model saw an image, a recording or a file, so the source may be there.",
  relayed: "The log does not show what this member of the team read or ran, so the source may be there.",
  ambiguous: "It is so short that it may match by chance, and no field or word ties it to a source.",
};

const SIGNS: Partial<Record<Operation, string>> = { sum: "+", difference: "−", product: "×", quotient: "÷" };

/** Where the selected value came from. */
export function ValueOrigin({ detail: { text, origin } }: { detail: ValueDetail }) {
  const value = (
    <code className="origin-value">{text.length > 200 ? `${text.slice(0, 200).toWellFormed()}…` : text}</code>
  );
  return (
    <section className="inspector-section origin column" aria-label="Where this value came from">
      <h3>Where this value came from</h3>
      {origin.type === "unknown" && (
        <p>
          The source of {value} is unknown. {UNKNOWN_REASONS[origin.reason]}
        </p>
      )}
      {origin.type === "composed" && <p>The model wrote {value} in its own words: it is not copied from anywhere.</p>}
      {origin.type === "nowhere" && (
        <p>
          {value}{" "}
          <b className="toned" data-tone="warning">
            has no source.
          </b>{" "}
          It is not in the prompt, the user's messages, or any tool's schema or earlier result.
          {origin.nearest && " This real value is the closest:"}
        </p>
      )}
      {origin.type === "derived" && (
        <p>
          {value} {derivationOf(origin)}.
        </p>
      )}
      {"excerpt" in origin && (
        <p>
          {value} was given to the agent {origin.type === "user" ? "by the user" : "here"}:
        </p>
      )}
      {[...sourcesOf(origin).entries()].map(([index, source]) => (
        <Source key={index} source={source} />
      ))}
    </section>
  );
}

function derivationOf({ operation, operands }: DerivationView): string {
  const term = (operand: SourceView | DerivationView): string => {
    const sign = operand.type === "derived" && SIGNS[operand.operation];
    return sign ? `(${operand.operands.map(term).join(` ${sign} `)})` : operand.text;
  };
  const terms = operands.map(term).join(` ${SIGNS[operation] ?? "and"} `);
  if (operation === "count") return "is a small whole number, which the agent may have counted";
  if (operation === "spelling") return `is another spelling of ${terms}`;
  if (operation === "zone") return `is the day of ${terms} in another time zone`;
  return operation === "rounding" ? `is ${terms}, rounded` : `works out as ${terms}`;
}

const SOURCE_NAMES = {
  user: "The user's message",
  system: "The system prompt",
  schema: "The schema of",
  tool: "The result of",
  context: "The supplied context",
};

function Source({ source }: { source: SourceView }) {
  const { selection, select, show, goTo, setSearch } = useTrace();
  const isNarrow = useNarrowScreen();
  const sources = useMemo(() => [source.excerptPlace], [source]);
  const step = { span: source.place.spanId, entry: source.entry, value: selection.value };
  const reveal = () => {
    // What the transcript does not show is read on its span, below this.
    if (source.entry === null) return select(step);
    setSearch({ view: undefined, find: undefined, from: undefined, to: undefined });
    (isNarrow ? goTo : show)(step);
  };
  return (
    <figure className="origin-source">
      <figcaption className="row small">
        <span className="grow">
          {SOURCE_NAMES[source.type]}{" "}
          {(source.type === "tool" || source.type === "schema") && <code>{source.tool ?? "a tool"}</code>}
          {source.field && (
            <span className="muted">
              , at <code>{source.field}</code>
            </span>
          )}
        </span>
        <Button small variant="ghost" onClick={reveal}>
          Show <ArrowRight />
        </Button>
      </figcaption>
      <Payload content={source.excerpt} sources={sources} prose={source.type === "user" || source.type === "system"} />
    </figure>
  );
}
