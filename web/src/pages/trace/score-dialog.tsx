import { type SubmitEvent, useState } from "react";
import { request, useWrite } from "../../api/client.js";
import { Button } from "../../ui/button.js";
import { Dialog, DialogActions } from "../../ui/dialog.js";
import { Checkbox, TextArea, TextField } from "../../ui/form.js";
import { Failure } from "../../ui/states.js";
import { useTrace } from "./trace-state.js";

export function ScoreDialog({ onClose }: { onClose: () => void }) {
  const { trace, selection, select } = useTrace();
  const step = trace.rowOf(selection.span);
  const [form, setForm] = useState({ comment: "", name: "quality", value: "", isOnStep: false });
  const spanId = form.isOnStep ? step?.id : undefined;
  const save = useWrite(() =>
    request("POST", "/traces/:id/scores", {
      params: { id: trace.id },
      body: {
        spanId,
        comment: form.comment.trim() || undefined,
        ...(form.value !== "" && { name: form.name.trim(), value: Number(form.value) }),
      },
    }),
  );
  const onSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    save.mutate(undefined, {
      onSuccess() {
        select({ span: spanId });
        onClose();
      },
    });
  };
  return (
    <Dialog title="Add a score or a note" onClose={onClose}>
      <form className="stack" onSubmit={onSubmit}>
        <TextArea
          label="Note"
          value={form.comment}
          onChange={({ target }) => setForm({ ...form, comment: target.value })}
        />
        <div className="score-fields">
          <TextField
            label="Score name"
            required={form.value !== ""}
            value={form.name}
            onChange={({ target }) => setForm({ ...form, name: target.value })}
          />
          <TextField
            label="Score value"
            hint="Any number. Leave it empty for a note alone."
            type="number"
            step="any"
            value={form.value}
            onChange={({ target }) => setForm({ ...form, value: target.value })}
          />
        </div>
        {step && (
          <Checkbox
            label={`Attach it to the selected step, ${step.name}`}
            checked={form.isOnStep}
            onChange={({ target }) => setForm({ ...form, isOnStep: target.checked })}
          />
        )}
        <Failure error={save.error} />
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button
            type="submit"
            variant="primary"
            busy={save.isPending}
            disabled={!form.comment.trim() && form.value === ""}
          >
            Save
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
