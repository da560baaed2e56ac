import { TextField } from "../../../ui/form.js";
import type { Entered } from "../../../ui/write-form.js";

export const historyOf = ({ optional, number }: Entered) => ({
  q: optional("q"),
  score: optional("score"),
  goodFrom: number("goodFrom"),
});

/** Which runs a rule is tried on, and what marks them good or bad. */
export function HistoryFields() {
  return (
    <details className="history-fields">
      <summary className="muted small">Choose the runs and the score</summary>
      <div className="fields">
        <TextField label="Runs that match" name="q" placeholder="e.g. agent:support" autoComplete="off" />
        <TextField label="Marked by the score" name="score" placeholder="verdict" autoComplete="off" />
        <TextField label="Good from" name="goodFrom" type="number" step="any" placeholder="0.5" />
      </div>
    </details>
  );
}
