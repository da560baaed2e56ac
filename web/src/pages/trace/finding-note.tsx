import { Link } from "@tanstack/react-router";
import { BellOff, ChevronDown, ChevronUp, CornerDownRight, Search, Undo2 } from "lucide-react";
import { useState } from "react";
import type { SpanRow } from "../../../../src/analysis/views/types.js";
import { usePermissions } from "../../api/session.js";
import { sentenceCase } from "../../lib/format.js";
import { Payload } from "../../payload/payload.js";
import { useFalseAlarm } from "../../traces/false-alarm.js";
import { filter, searchLink } from "../../traces/links.js";
import { LookIcon, SEVERITY_LOOKS } from "../../ui/badge.js";
import { Button } from "../../ui/button.js";
import { Sentence } from "../../ui/sentence.js";
import { Failure } from "../../ui/states.js";
import { evidenceOf } from "./evidence.js";
import { isBlank } from "./inspector/section.js";
import { RuleReads } from "./rule-reads.js";
import type { PlacedFinding } from "./trace-model.js";
import { useTrace } from "./trace-state.js";

const MOST_STEPS = 4;

/** A finding, at its step. */
export function FindingNote({ finding }: { finding: PlacedFinding }) {
  const { trace } = useTrace();
  const { canWrite } = usePermissions();
  const { detector, message, falseAlarm } = finding;
  const mark = useFalseAlarm();
  const look = falseAlarm ? SEVERITY_LOOKS.info : SEVERITY_LOOKS[finding.severity];
  return (
    <div className="finding-note callout column" data-tone={look.tone}>
      <div className="row">
        <LookIcon look={look} />
        <b className="toned grow truncate">
          {sentenceCase(detector)}
          {falseAlarm && ", marked as a false alarm"}
        </b>
        {canWrite && (
          <Button
            small
            variant="ghost"
            icon={falseAlarm ? Undo2 : BellOff}
            busy={mark.isPending}
            onClick={() => mark.mutate({ traceId: trace.id, finding, falseAlarm: !falseAlarm })}
          >
            {falseAlarm ? "Undo" : "False alarm"}
          </Button>
        )}
      </div>
      <p>
        <Sentence text={message} />
      </p>
      <RuleReads finding={finding} />
      <Evidence finding={finding} />
      <Failure error={mark.error} />
    </div>
  );
}

function Evidence({ finding }: { finding: PlacedFinding }) {
  const { trace, goTo } = useTrace();
  const { facts, spanIds } = evidenceOf(finding);
  const [isOpen, setOpen] = useState(false);
  // Of a loop's many calls, the first is the one to look at.
  const steps: SpanRow[] = [];
  for (const row of spanIds.flatMap((id) => trace.rowOf(id) ?? [])) {
    if (steps.length < MOST_STEPS && !steps.some(({ name }) => name === row.name)) steps.push(row);
  }
  return (
    <>
      <div className="finding-links row wrap">
        {!isBlank(facts) && (
          <button type="button" className="unfold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? <ChevronUp /> : <ChevronDown />} Evidence
          </button>
        )}
        {steps.map(({ id, kind, name }) => (
          <button key={id} type="button" className="unfold" onClick={() => goTo({ span: id })}>
            <CornerDownRight />
            <span className="truncate">
              {kind === "llm_call" ? "The reply" : name} at step {(trace.rowIndexes.get(id) ?? 0) + 1}
            </span>
          </button>
        ))}
        <Link
          {...searchLink(`${filter("finding", finding.detector)} ${filter("agent", trace.header.name)}`)}
          className="unfold"
        >
          <Search /> Other runs with this
        </Link>
      </div>
      {isOpen && <Payload content={{ spanId: finding.spanId, path: ["evidence"], value: facts }} />}
    </>
  );
}
