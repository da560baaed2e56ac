import { Link } from "@tanstack/react-router";
import { MessagesSquare, Users } from "lucide-react";
import type { ReactNode } from "react";
import type { RunGroup } from "../../../../src/store/types.js";
import { usePaged } from "../../api/paged.js";
import { formatCompact, formatCost, formatCount } from "../../lib/format.js";
import { conversationLink, userLink } from "../../traces/links.js";
import { tokensOf } from "../../traces/outcome.js";
import { LookIcon, SEVERITY_LOOKS, STATUS_LOOKS } from "../../ui/badge.js";
import { Page } from "../../ui/page.js";
import { Paged } from "../../ui/paged.js";
import { Empty } from "../../ui/states.js";
import { type Column, Table } from "../../ui/table.js";
import { Ago } from "../../ui/time.js";

const LIVE_MS = 5000;
const FLAGGED = { ...SEVERITY_LOOKS.warning, label: "Has findings" };

export function ConversationsPage() {
  return (
    <Groups title="Conversations" one="Conversation" path="/conversations" linkOf={conversationLink}>
      <Empty icon={MessagesSquare} title="No conversations yet">
        Runs that share a <code>sessionId</code> form a conversation. Pass one to <code>run</code> or{" "}
        <code>client.session</code>, or set <code>gen_ai.conversation.id</code> in OpenTelemetry.
      </Empty>
    </Groups>
  );
}

export function UsersPage() {
  return (
    <Groups title="Users" one="User" path="/users" linkOf={userLink}>
      <Empty icon={Users} title="No users yet">
        Pass a <code>userId</code> to <code>run</code> or <code>client.session</code>, or set <code>user.id</code> in
        OpenTelemetry, to see what each of your agent's users met.
      </Empty>
    </Groups>
  );
}

interface GroupsProps {
  title: string;
  one: string;
  path: "/conversations" | "/users";
  linkOf: typeof conversationLink | typeof userLink;
  /** The empty state. */
  children: ReactNode;
}

function Groups({ title, one, path, linkOf, children }: GroupsProps) {
  const query = usePaged(path, {}, LIVE_MS);
  const count = (runs: number, tone: string) => (
    <span className={runs > 0 ? "toned" : "muted"} data-tone={tone}>
      {formatCount(runs)}
    </span>
  );
  const name = ({ id, errors, flagged }: RunGroup) => (
    <div className="row">
      <LookIcon look={errors > 0 ? STATUS_LOOKS.error : flagged > 0 ? FLAGGED : STATUS_LOOKS.ok} />
      <Link {...linkOf(id)} className="row-link truncate">
        <b>{id}</b>
      </Link>
    </div>
  );
  const figure = { numeric: true, wideOnly: true };
  const columns: Column<RunGroup>[] = [
    { header: one, cell: name },
    { header: "Agent", roomyOnly: true, cell: ({ agents }) => <p className="truncate muted">{agents.join(", ")}</p> },
    { header: "Runs", width: 56, numeric: true, cell: ({ runs }) => formatCount(runs) },
    { header: "Failed", width: 68, ...figure, cell: ({ errors }) => count(errors, "error") },
    { header: "With findings", width: 104, numeric: true, cell: ({ flagged }) => count(flagged, "warning") },
    { header: "Tokens", width: 80, ...figure, roomyOnly: true, cell: (group) => formatCompact(tokensOf(group)) },
    { header: "Cost", width: 88, ...figure, roomyOnly: true, cell: ({ costUsd }) => formatCost(costUsd) },
    { header: "Last run", width: 112, ...figure, cell: ({ lastSeen }) => <Ago time={lastSeen} /> },
  ];
  return (
    <Page title={title}>
      <Paged query={query} itemsOf={(page) => page.groups} empty={children}>
        {(groups) => <Table label={title} columns={columns} rows={groups} rowKey={({ id }) => id} />}
      </Paged>
    </Page>
  );
}
