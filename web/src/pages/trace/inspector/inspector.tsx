import { Braces, X } from "lucide-react";
import { IconButton } from "../../../ui/button.js";
import { Empty, Loaded, Loading } from "../../../ui/states.js";
import { KindIcon, StepBadges, StepName } from "../step-parts.js";
import { useTrace } from "../trace-state.js";
import { RunDetails } from "./run-details.js";
import { usePayloadFormat } from "./section.js";
import { SpanDetails } from "./span-details.js";
import { ValueOrigin } from "./value-origin.js";
import "./inspector.css";

interface InspectorProps {
  isSheet?: boolean;
  /** Shows the run whatever is selected. */
  ofRun?: boolean;
  onClose: () => void;
}

/** Everything about the selected value and span or, with neither, about the run. */
export function Inspector({ isSheet, ofRun, onClose }: InspectorProps) {
  const { trace, selection, origin } = useTrace();
  const { span, value } = ofRun ? { span: null, value: null } : selection;
  const [format, chooseFormat] = usePayloadFormat();
  const row = trace.rowOf(span);
  return (
    <aside className="inspector column" aria-label="Details" data-sheet={isSheet || undefined}>
      <div className="inspector-header row">
        {row && <KindIcon kind={row.kind} />}
        <h2 className="row">
          <StepName name={row?.name ?? span ?? "This run"} />
        </h2>
        {row && <StepBadges row={row} />}
        <span className="grow" />
        <IconButton
          icon={Braces}
          label="Raw JSON"
          aria-pressed={format === "raw"}
          onClick={() => chooseFormat(format === "raw" ? "formatted" : "raw")}
        />
        {(isSheet || span != null || value != null) && (
          <IconButton icon={X} label={isSheet ? "Close" : "Back to the run's details"} onClick={onClose} />
        )}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a box that scrolls must be reachable by keyboard */}
      <div key={`${span} ${value}`} className="inspector-body" tabIndex={0}>
        {value != null && <Loaded query={origin}>{(detail) => <ValueOrigin detail={detail} />}</Loaded>}
        {span == null && <RunDetails />}
        {row && <SpanDetails row={row} />}
        {span != null && !row && (trace.complete ? <Empty title="This trace has no such step" /> : <Loading />)}
      </div>
    </aside>
  );
}
