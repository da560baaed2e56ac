import { Link } from "@tanstack/react-router";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { request, useApi } from "../../api/client.js";
import { usePermissions } from "../../api/session.js";
import type { Settings } from "../../api/types.js";
import { useDebounced } from "../../lib/debounced.js";
import { plural } from "../../lib/format.js";
import { searchLink } from "../../traces/links.js";
import { RadioGroup, TextField } from "../../ui/form.js";
import { Card } from "../../ui/page.js";
import { Done, Notice } from "../../ui/states.js";
import type { Entered } from "../../ui/write-form.js";
import { DialogButton } from "./dialog-buttons.js";
import { FormCard } from "./form-card.js";
import { saveSettings } from "./save.js";

const USUAL_DAYS = 90;

const KEEPING = [
  { value: "always", label: "For ever", hint: "Until someone deletes them." },
  { value: "days", label: "For a number of days", hint: "Counted from a run's start, not from when it was imported." },
];

export function RetentionSection({ settings }: { settings: Settings }) {
  return (
    <>
      <FormCard
        title="Age"
        description="An older trace is deleted with its payloads, scores and index entries."
        stored={settings.retentionDays}
        save={({ number }) => saveSettings(settings, { retentionDays: number("days") ?? null })}
      >
        <AgeFields {...settings} />
      </FormCard>
      {usePermissions().isOwner && <UserDeletion />}
    </>
  );
}

function AgeFields({ retentionDays }: Settings) {
  const [keeping, setKeeping] = useState(retentionDays === null ? "always" : "days");
  const [days, setDays] = useState(String(retentionDays ?? USUAL_DAYS));
  return (
    <>
      <RadioGroup label="Keep traces" name="keeping" choices={KEEPING} defaultValue={keeping} onChoose={setKeeping} />
      {keeping === "days" && (
        <>
          <div className="fields" data-pairs>
            <TextField
              label="Days"
              name="days"
              type="number"
              step="any"
              min={0.01}
              value={days}
              onChange={({ target }) => setDays(target.value)}
              required
            />
          </div>
          {Number(days) > 0 && Number(days) !== retentionDays && <Doomed days={Number(days)} />}
        </>
      )}
    </>
  );
}

/** Warns, before it is saved, of a limit that stored traces are already past. */
function Doomed({ days }: { days: number }) {
  // A start before that is taken for a wrong clock, and the trace's age counts from its arrival.
  const q = `before:${useDebounced(days)}d after:2001-09-10`;
  if (!useApi("/traces", { q, limit: 1 }, { keepPrevious: true }).data?.traces.length) return null;
  return (
    <Notice tone="warning">
      <p>
        Saving this deletes the{" "}
        <Link {...searchLink(q)} target="_blank" className="link">
          traces that are older than {plural(days, "day")}
        </Link>
        . That cannot be undone.
      </p>
    </Notice>
  );
}

function UserDeletion() {
  const [deleted, setDeleted] = useState<number>();
  const remove = async ({ text }: Entered) => {
    setDeleted((await request("DELETE", "/users/:id", { params: { id: text("user") } })).deleted);
  };
  return (
    <Card title="One user's traces" description="For when a user of your agent asks to be forgotten.">
      <div className="row wrap">
        <DialogButton
          icon={Trash2}
          label="Delete a user's traces…"
          title="Delete a user's traces"
          action="Delete the traces"
          danger
          write={remove}
        >
          <TextField
            label="User id"
            name="user"
            hint="As your app sent it. Every trace of this user in this project is removed for good."
            autoComplete="off"
            required
          />
        </DialogButton>
        <p role="status" className="small">
          {deleted === 0 ? "That user has no traces." : deleted && <Done>Deleted {plural(deleted, "trace")}</Done>}
        </p>
      </div>
    </Card>
  );
}
