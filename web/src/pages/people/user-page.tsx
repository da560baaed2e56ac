import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { Search, Trash2 } from "lucide-react";
import { useState } from "react";
import { request } from "../../api/client.js";
import { usePermissions } from "../../api/session.js";
import { filter, searchLink } from "../../traces/links.js";
import { TraceList, useTraces } from "../../traces/trace-list.js";
import { Button, ButtonLink } from "../../ui/button.js";
import { Page } from "../../ui/page.js";
import { Empty } from "../../ui/states.js";
import { FormDialog } from "../../ui/write-form.js";
import { Totals } from "./totals.js";

export function UserPage() {
  const { segment } = useParams({ from: "/app/users/$segment" });
  const id = useSearch({ from: "/app/users/$segment" }).id ?? segment;
  const q = filter("user", id);
  const query = useTraces(q);
  const navigate = useNavigate();
  const [isDeleting, setDeleting] = useState(false);
  const remove = () => request("DELETE", "/users/:id", { params: { id } }).then(() => navigate({ to: "/users" }));
  const actions = (
    <>
      <ButtonLink {...searchLink(q)} icon={Search}>
        Search these traces
      </ButtonLink>
      {usePermissions().isOwner && (
        <Button icon={Trash2} onClick={() => setDeleting(true)}>
          Delete…
        </Button>
      )}
    </>
  );
  return (
    <Page title={id} parent={<Link to="/users">Users</Link>} actions={actions}>
      <Totals query={query} />
      <TraceList key={id} query={query} empty={<Empty title="This user has no traces" />} />
      {isDeleting && (
        <FormDialog
          title="Delete this user's traces?"
          action="Delete the traces"
          danger
          write={remove}
          onClose={() => setDeleting(false)}
        >
          <p>
            Every trace of <b>{id}</b> in this project is removed, with its payloads, scores and notes. This cannot be
            undone.
          </p>
        </FormDialog>
      )}
    </Page>
  );
}
