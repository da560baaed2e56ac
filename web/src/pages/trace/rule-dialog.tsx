import { useState } from "react";
import type { CallFacts } from "../../../../src/analysis/rule-history/vocabulary.js";
import { useApi } from "../../api/client.js";
import type { Settings } from "../../api/types.js";
import { Button } from "../../ui/button.js";
import { Dialog } from "../../ui/dialog.js";
import { ErrorState, Loading, Notice } from "../../ui/states.js";
import { type Entered, FormDialog } from "../../ui/write-form.js";
import { FileNotice } from "../settings/file-notice.js";
import { ruleOf } from "../settings/rules/demands.js";
import { RuleFields } from "../settings/rules/rule-fields.js";
import { saveSettings } from "../settings/save.js";
import { useTrace } from "./trace-state.js";

const TITLE = "Make a rule";

/** A condition that this call would have failed. */
const ruledOut = ({ expression, value }: CallFacts["facts"][number]) =>
  `${expression} ${typeof value === "number" && value > 0 ? "<" : "!="} ${JSON.stringify(value)}`;

export function RuleDialog({ onClose }: { onClose: () => void }) {
  const { trace, selection } = useTrace();
  const call = useApi("/traces/:id/call-facts", { id: trace.id, span: selection.span }, { revision: trace.revision });
  const settings = useApi("/settings");
  const error = call.error ?? settings.error;
  if (call.data && !call.isPlaceholderData && settings.data) {
    return <RuleForm call={call.data} settings={settings.data} onClose={onClose} />;
  }
  return (
    <Dialog title={TITLE} onClose={onClose}>
      {error ? <ErrorState error={error} /> : <Loading />}
    </Dialog>
  );
}

function RuleForm({ call, settings, onClose }: { call: CallFacts; settings: Settings; onClose: () => void }) {
  const save = async (entered: Entered) =>
    saveSettings(settings, { rules: [...settings.analysis.rules, ruleOf(entered)] });
  const [hasNoCondition, setHasNoCondition] = useState(false);
  const addCondition = (form: HTMLFormElement | null, condition: string) => {
    const field = form?.elements.namedItem("require");
    setHasNoCondition(!field);
    if (!(field instanceof HTMLTextAreaElement)) return;
    // The call is forbidden only where all of the chosen facts hold.
    field.value = field.value.trim() ? `${field.value.trim()} || ${condition}` : condition;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    field.focus();
  };
  return (
    <FormDialog title={TITLE} action="Add the rule" write={save} onClose={onClose}>
      <FileNotice sections={settings.fromFile.filter((section) => section === "rules")} />
      {call.tool === null && <Notice>To start from a tool call, select one first.</Notice>}
      {call.facts.length > 0 && (
        <>
          <p className="muted small">
            What the agent knew at this call. Choose the facts that together should have stopped it.
          </p>
          <div className="call-facts">
            {call.facts.map((fact) => (
              <Button
                key={fact.expression}
                small
                onClick={(event) => addCondition(event.currentTarget.form, ruledOut(fact))}
              >
                <code className="truncate">{`${fact.expression}: ${JSON.stringify(fact.value)}`}</code>
              </Button>
            ))}
          </div>
          {hasNoCondition && <Notice>These go with the kind of rule that has a condition.</Notice>}
        </>
      )}
      <RuleFields rule={{ tool: call.tool ?? undefined, require: "" }} />
    </FormDialog>
  );
}
