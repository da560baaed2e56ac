import { Send } from "lucide-react";
import { useState } from "react";
import type { ReplyOf } from "../../../../../src/server/api.js";
import { request, useWrite } from "../../../api/client.js";
import { usePermissions } from "../../../api/session.js";
import type { Channel } from "../../../api/types.js";
import { Button } from "../../../ui/button.js";
import { Checkbox, RadioGroup, TextField } from "../../../ui/form.js";
import { Card } from "../../../ui/page.js";
import { Done, Failure, Notice } from "../../../ui/states.js";
import type { Entered } from "../../../ui/write-form.js";
import { AddButton, EditButton, RemoveButton } from "../dialog-buttons.js";
import { Item, Items } from "../items.js";
import { SecretDialog } from "../secret-dialog.js";

type Saved = ReplyOf<"/alerts/channels", "POST">;

const TYPES = [
  { value: "slack", label: "Slack", hint: "A message, through an incoming webhook of your workspace." },
  { value: "webhook", label: "Webhook", hint: "Signed JSON, to an address of your own." },
];

const NAME = { label: "Name", name: "name", maxLength: 100, autoComplete: "off", required: true };
const ADDRESS = { label: "URL", name: "url", type: "url", autoComplete: "off" };

export function ChannelsCard({ channels }: { channels: Channel[] }) {
  const [secret, setSecret] = useState<string>();
  const onSaved = (saved: Saved) => setSecret(saved.secret);
  const create = ({ text, choice }: Entered) =>
    request("POST", "/alerts/channels", {
      body: { name: text("name"), type: choice("type", ["slack", "webhook"]), url: text("url") },
    }).then(onSaved);
  const add = (
    <AddButton title="New channel" action="Add the channel" write={create}>
      <TextField {...NAME} placeholder="e.g. On-call" />
      <RadioGroup label="Kind" name="type" choices={TYPES} defaultValue="slack" />
      <TextField {...ADDRESS} hint="Only its host is shown again." required />
    </AddButton>
  );
  return (
    <Card title="Channels" description="Where alerts go. A delivery that fails is tried again." actions={add}>
      <Items empty="No channels yet. Add Slack or a webhook, and then an alert that uses it.">
        {channels.map((channel) => (
          <ChannelItem key={channel.id} channel={channel} onSaved={onSaved} />
        ))}
      </Items>
      {secret && (
        <SecretDialog title="The signing secret" secret={secret} onClose={() => setSecret(undefined)}>
          Every delivery is signed with it, so that your receiver can tell that it came from Tellwatch.
        </SecretDialog>
      )}
    </Card>
  );
}

function ChannelItem({ channel, onSaved }: { channel: Channel; onSaved: (saved: Saved) => void }) {
  const { id, name, type, origin, needsUrl } = channel;
  const params = { id };
  const test = useWrite(() => request("POST", "/alerts/channels/:id/test", { params }));
  const change = async ({ text, optional, ticked }: Entered) => {
    const saved = await request("PATCH", "/alerts/channels/:id", {
      params,
      // A name that was left alone must not undo another owner's change to it.
      body: {
        name: text("name") === name ? undefined : text("name"),
        url: optional("url"),
        newSecret: ticked("newSecret") || undefined,
      },
    });
    onSaved(saved);
    test.reset();
  };
  const detail = (
    <>
      {TYPES.find(({ value }) => value === type)?.label} {origin && `· ${origin}`}
      {needsUrl && (
        <Notice tone="warning">
          Its URL is encrypted under a key that this server lacks, so nothing is sent. Edit it and enter the URL again.
        </Notice>
      )}
      <p role="status">{test.isSuccess && <Done>The test was delivered</Done>}</p>
      <Failure error={test.error} />
    </>
  );
  return (
    <Item title={name} detail={detail}>
      {usePermissions().isOwner && (
        <Button
          variant="ghost"
          icon={Send}
          aria-label={`Test ${name}`}
          busy={test.isPending}
          onClick={() => test.mutate()}
        >
          Test
        </Button>
      )}
      <EditButton label={`Edit ${name}`} title="Edit the channel" write={change}>
        <TextField {...NAME} defaultValue={name} />
        {needsUrl ? (
          <TextField
            {...ADDRESS}
            hint={type === "webhook" ? "It gets a new signing secret too." : undefined}
            required
          />
        ) : (
          <TextField {...ADDRESS} placeholder={`${origin}/…`} hint="Leave it empty to keep the stored one." />
        )}
        {type === "webhook" && !needsUrl && <Checkbox label="Make a new signing secret" name="newSecret" />}
      </EditButton>
      <RemoveButton
        label={`Remove ${name}`}
        title="Remove this channel?"
        write={() => request("DELETE", "/alerts/channels/:id", { params })}
      >
        <p>
          Nothing more is sent to <b>{name}</b>.
        </p>
      </RemoveButton>
    </Item>
  );
}
