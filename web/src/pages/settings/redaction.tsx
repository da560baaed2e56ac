import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { request } from "../../api/client.js";
import { usePermissions } from "../../api/session.js";
import type { Settings } from "../../api/types.js";
import { Button } from "../../ui/button.js";
import { CodeBlock } from "../../ui/copy.js";
import { Checkbox, RadioGroup, TextArea, TextField } from "../../ui/form.js";
import { Card } from "../../ui/page.js";
import { Failure } from "../../ui/states.js";
import { type Entered, submitTo } from "../../ui/write-form.js";
import { FormCard } from "./form-card.js";
import { saveSettings } from "./save.js";

const MODES = [
  {
    value: "strict",
    label: "Strict",
    hint: "Masks secrets, cards and personal data, such as e-mail addresses and phone numbers.",
  },
  {
    value: "fingerprint",
    label: "Fingerprint",
    hint: "Masks the same, but equal values get equal marks, so that they can still be traced and compared.",
  },
  {
    value: "secrets",
    label: "Secrets only",
    hint: "Masks keys, tokens, passwords and cards, and stores personal data as it is.",
  },
];

const LISTS = [
  {
    name: "patterns",
    label: "Also mask these patterns",
    hint: "Regular expressions, one a line.",
    placeholder: "e.g. EMP-\\d{6}",
  },
  {
    name: "keys",
    label: "Also mask these fields",
    hint: "Names of JSON fields, one a line.",
    placeholder: "e.g. date_of_birth",
  },
  {
    name: "allow",
    label: "Never mask these values",
    hint: "One a line. A leading * stands for anything.",
    placeholder: "e.g. *@example.com",
  },
  {
    name: "allowKeys",
    label: "Never mask these fields",
    hint: "Names that only look secret, one a line.",
    placeholder: "e.g. page_token",
  },
] as const;

const save = (settings: Settings, { text, optional, lines, ticked }: Entered) =>
  saveSettings(settings, {
    redaction: {
      mode: text("mode"),
      fingerprintKey: optional("fingerprintKey"),
      ipAddresses: ticked("ipAddresses"),
      ...Object.fromEntries(LISTS.map(({ name }) => [name, lines(name)])),
    },
  });

export function RedactionSection({ settings }: { settings: Settings }) {
  return (
    <>
      <FormCard
        title="Policy"
        description="Applied before anything is stored, to traces that arrive from now on. Payloads that the SDK has masked keep its mode, and are checked again for secrets."
        stored={settings.redaction}
        save={(entered) => save(settings, entered)}
      >
        <PolicyFields {...settings} />
      </FormCard>
      {usePermissions().isOwner && <Trial />}
    </>
  );
}

function PolicyFields({ redaction, hasFingerprintKey }: Settings) {
  const [mode, setMode] = useState<string>(redaction.mode);
  return (
    <>
      <RadioGroup label="Mode" name="mode" choices={MODES} defaultValue={redaction.mode} onChoose={setMode} />
      {mode === "fingerprint" && (
        <TextField
          label="Fingerprint key"
          name="fingerprintKey"
          type="password"
          autoComplete="new-password"
          placeholder={hasFingerprintKey ? "Stored. Type another to replace it." : undefined}
          hint="Optional. Give the SDK's key, so that marks made here and in your app agree. It is never shown again."
        />
      )}
      <Checkbox label="Mask IP addresses too" name="ipAddresses" defaultChecked={redaction.ipAddresses} />
      <div className="fields" data-pairs>
        {LISTS.map((list) => (
          <TextArea key={list.name} {...list} spellCheck={false} defaultValue={redaction[list.name].join("\n")} />
        ))}
      </div>
    </>
  );
}

function Trial() {
  const trial = useMutation({
    mutationFn: ({ exact }: Entered) => request("POST", "/redact", { body: { text: exact("text") } }),
  });
  return (
    <Card title="Try it" description="See what the saved policy makes of some text or JSON. Nothing is stored.">
      <form className="stack" onSubmit={submitTo(trial)}>
        <TextArea
          label="Text to mask"
          name="text"
          rows={2}
          spellCheck={false}
          defaultValue="Write to jo@example.org about card 4242 4242 4242 4242."
          required
        />
        <Failure error={trial.error} />
        <div className="row">
          <Button type="submit" busy={trial.isPending}>
            Mask it
          </Button>
        </div>
      </form>
      {trial.data && (
        <div role="status">
          <CodeBlock code={trial.data.text} />
        </div>
      )}
    </Card>
  );
}
