import { useState } from "react";
import { request } from "../../api/client.js";
import { Checkbox, TextArea, TextField } from "../../ui/form.js";
import { type Entered, FormDialog } from "../../ui/write-form.js";
import { useTrace } from "./trace-state.js";

export function ScoreDialog({ onClose }: { onClose: () => void }) {
  const { trace, selection, select } = useTrace();
  const step = trace.rowOf(selection.span);
  const [comment, setComment] = useState("");
  const [value, setValue] = useState("");
  const save = async ({ text, ticked }: Entered) => {
    const spanId = ticked("isOnStep") ? step?.id : undefined;
    const score = value !== "" && { name: text("name"), value: Number(value) };
    const body = { spanId, comment: comment.trim() || undefined, ...score };
    await request("POST", "/traces/:id/scores", { params: { id: trace.id }, body });
    select({ span: spanId });
  };
  const isEmpty = !comment.trim() && value === "";
  return (
    <FormDialog title="Add a score or a note" action="Save" disabled={isEmpty} write={save} onClose={onClose}>
      <TextArea label="Note" value={comment} onChange={({ target }) => setComment(target.value)} />
      <div className="score-fields">
        <TextField label="Score name" name="name" defaultValue="quality" required={value !== ""} />
        <TextField
          label="Score value"
          hint="Any number. Leave it empty for a note alone."
          type="number"
          step="any"
          value={value}
          onChange={({ target }) => setValue(target.value)}
        />
      </div>
      {step && <Checkbox label={`Attach it to the selected step, ${step.name}`} name="isOnStep" />}
    </FormDialog>
  );
}
