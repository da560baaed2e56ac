import { Trash2 } from "lucide-react";
import { projectId, request } from "../../api/client.js";
import { usePermissions, useSession } from "../../api/session.js";
import { projectHref } from "../../lib/search-params.js";
import { Badge } from "../../ui/badge.js";
import { TextField } from "../../ui/form.js";
import { Card } from "../../ui/page.js";
import type { Entered } from "../../ui/write-form.js";
import { AddButton, DialogButton } from "./dialog-buttons.js";
import { FormCard } from "./form-card.js";
import { Item, Items } from "./items.js";

const PROJECT_ID = "[a-z0-9][a-z0-9_\\-]{0,63}";

async function createProject({ text, optional }: Entered) {
  await request("POST", "/projects", { body: { id: text("id"), name: optional("name") } });
  location.assign(projectHref(text("id")));
}

async function deleteProject() {
  await request("DELETE", "/project");
  location.assign("/");
}

export function ProjectSection() {
  const projects = useSession().data?.projects ?? [];
  const name = projects.find(({ id }) => id === projectId)?.name ?? projectId;
  const add = (
    <AddButton title="New project" action="Make the project" write={createProject}>
      <TextField
        label="Id"
        name="id"
        pattern={PROJECT_ID}
        hint="Lower-case letters, digits, - and _. It stands in links and commands, and cannot be changed."
        autoCapitalize="none"
        autoComplete="off"
        required
      />
      <TextField label="Name" name="name" maxLength={100} hint="By default, the id." autoComplete="off" />
    </AddButton>
  );
  return (
    <>
      <FormCard
        title="This project"
        stored={name}
        save={({ text }) => request("PATCH", "/project", { body: { name: text("name") } })}
      >
        <TextField label="Name" name="name" defaultValue={name} maxLength={100} autoComplete="off" required />
      </FormCard>
      <Card
        title="Your projects"
        description="Each has its own traces, issues, keys, people and settings."
        actions={add}
      >
        <Items empty="You are in no project yet.">
          {projects.map(({ id, name, role }) => (
            <Item key={id} title={name} detail={`${id} · you are ${role === "owner" ? "an" : "a"} ${role}`}>
              {id === projectId ? (
                <Badge>This one</Badge>
              ) : (
                <a href={projectHref(id)} className="button" aria-label={`Switch to ${name}`}>
                  Switch
                </a>
              )}
            </Item>
          ))}
        </Items>
      </Card>
      {usePermissions().isOwner && projectId !== "default" && <DeletionCard name={name} />}
    </>
  );
}

function DeletionCard({ name }: { name: string }) {
  return (
    <Card
      title="Delete this project"
      description="Its traces, issues, experiments, keys and settings are removed for good."
    >
      <div className="row">
        <DialogButton
          icon={Trash2}
          label="Delete the project…"
          title="Delete this project?"
          action="Delete the project"
          danger
          confirmWith={projectId}
          write={deleteProject}
        >
          <p>
            Everything in <b>{name}</b> is removed, and its API keys stop working. This cannot be undone.
          </p>
        </DialogButton>
      </div>
    </Card>
  );
}
