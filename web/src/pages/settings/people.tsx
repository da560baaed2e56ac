import { Link } from "@tanstack/react-router";
import { UserPlus } from "lucide-react";
import { useState } from "react";
import type { ReplyOf } from "../../../../src/server/api.js";
import { request, useApi } from "../../api/client.js";
import { useSession } from "../../api/session.js";
import type { Invitation, Member } from "../../api/types.js";
import { formatDateTime, sentenceCase } from "../../lib/format.js";
import { Badge } from "../../ui/badge.js";
import { RadioGroup } from "../../ui/form.js";
import { Card } from "../../ui/page.js";
import { Empty, Loaded } from "../../ui/states.js";
import type { Entered } from "../../ui/write-form.js";
import { EmailField } from "../account/fields.js";
import { AddButton, EditButton, RemoveButton } from "./dialog-buttons.js";
import { Item, Items } from "./items.js";
import { SecretDialog } from "./secret-dialog.js";

const ROLES: { value: Member["role"]; label: string; hint: string }[] = [
  { value: "viewer", label: "Viewer", hint: "Reads everything, and changes nothing." },
  { value: "member", label: "Member", hint: "Also resolves issues, adds scores and deletes traces." },
  { value: "owner", label: "Owner", hint: "Also changes settings, makes keys and invites people." },
];

const roleIn = ({ choice }: Entered) =>
  choice(
    "role",
    ROLES.map(({ value }) => value),
  );

export function PeopleSection() {
  const isLocal = useSession().data?.state === "local";
  const query = useApi("/members", undefined, { enabled: !isLocal });
  if (!isLocal) return <Loaded query={query}>{(list) => <Team {...list} />}</Loaded>;
  const start = (
    <Link to="/setup" className="button" data-variant="primary">
      Make the first account
    </Link>
  );
  return (
    <div className="card">
      <Empty icon={UserPlus} title="This server has no accounts" action={start}>
        Anyone on this machine can use it. To share it with a team, make your own account and then invite the others.
      </Empty>
    </div>
  );
}

function Team({ members, invitations }: ReplyOf<"/members">) {
  const [made, setMade] = useState<ReplyOf<"/invitations", "POST">>();
  const invite = async (entered: Entered) =>
    setMade(await request("POST", "/invitations", { body: { email: entered.text("email"), role: roleIn(entered) } }));
  const add = (
    <AddButton title="Invite someone" action="Make the link" write={invite}>
      <EmailField autoComplete="off" hint="Tellwatch sends no e-mail. It gives you a link to pass on." />
      <RadioGroup label="Role" name="role" choices={ROLES} defaultValue="member" />
    </AddButton>
  );
  const owners = members.filter(({ role }) => role === "owner");
  return (
    <>
      <Card title="Members" description="The people who can sign in to this project." actions={add}>
        <Items>
          {members.map((member) => (
            <MemberItem key={member.id} member={member} isLastOwner={owners.length === 1 && owners[0] === member} />
          ))}
        </Items>
      </Card>
      <Card title="Open invitations">
        <Items empty="No invitation is waiting.">
          {invitations.map((invitation) => (
            <InvitationItem key={invitation.id} {...invitation} />
          ))}
        </Items>
      </Card>
      {made && (
        <SecretDialog title="The invitation link" secret={made.url} onClose={() => setMade(undefined)}>
          Send it to <b>{made.invitation.email}</b>. It works once, until {formatDateTime(made.invitation.expiresAt)}.
        </SecretDialog>
      )}
    </>
  );
}

function MemberItem({ member: { id, name, email, role }, isLastOwner }: { member: Member; isLastOwner: boolean }) {
  const isSelf = useSession().data?.person?.id === id;
  const remove = async () => {
    await request("DELETE", "/members/:id", { params: { id } });
    if (isSelf) location.assign("/");
  };
  return (
    <Item title={isSelf ? `${name} (you)` : name} detail={`${email} · ${sentenceCase(role)}`}>
      {isLastOwner ? (
        <Badge>The only owner</Badge>
      ) : (
        <>
          <EditButton
            label={`Change the role of ${name}`}
            title={`The role of ${name}`}
            write={(entered) => request("PATCH", "/members/:id", { params: { id }, body: { role: roleIn(entered) } })}
          >
            <RadioGroup label="Role" name="role" choices={ROLES} defaultValue={role} />
          </EditButton>
          <RemoveButton
            label={`Remove ${name}`}
            title={isSelf ? "Leave this project?" : "Remove this person?"}
            action={isSelf ? "Leave" : "Remove"}
            write={remove}
          >
            <p>
              <b>{email}</b> loses access to this project at once, and needs a new invitation to come back.
            </p>
          </RemoveButton>
        </>
      )}
    </Item>
  );
}

function InvitationItem({ id, email, role, expiresAt }: Invitation) {
  return (
    <Item title={email} detail={`${sentenceCase(role)} · until ${formatDateTime(expiresAt)}`}>
      <RemoveButton
        label={`Withdraw the invitation of ${email}`}
        title="Withdraw this invitation?"
        action="Withdraw"
        write={() => request("DELETE", "/invitations/:id", { params: { id } })}
      >
        <p>
          The link for <b>{email}</b> stops working.
        </p>
      </RemoveButton>
    </Item>
  );
}
