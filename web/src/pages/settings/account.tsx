import { useState } from "react";
import { request, useWrite } from "../../api/client.js";
import { useSession } from "../../api/session.js";
import { Button } from "../../ui/button.js";
import { Card, Facts } from "../../ui/page.js";
import { Done, Failure } from "../../ui/states.js";
import { type Entered, submitTo } from "../../ui/write-form.js";
import { NewPasswordField, PasswordField } from "../account/fields.js";

export function AccountSection() {
  const person = useSession().data?.person;
  const change = useWrite(({ exact }: Entered) =>
    request("PUT", "/session/password", { body: { current: exact("current"), password: exact("password") } }),
  );
  // A new form after each change leaves no password in a field.
  const [changes, setChanges] = useState(0);
  return (
    <>
      <Card title="Signed in as">
        <Facts
          facts={[
            ["Name", person?.name],
            ["E-mail address", person?.email],
          ]}
        />
      </Card>
      <Card title="Password" description="Changing it signs you out everywhere else.">
        <form key={changes} className="stack" onSubmit={submitTo(change, () => setChanges(changes + 1))}>
          {/* Tells a password manager whose password this is. */}
          <input hidden readOnly autoComplete="username" value={person?.email ?? ""} />
          <div className="fields">
            <PasswordField label="Current password" name="current" />
            <NewPasswordField label="New password" />
          </div>
          <Failure error={change.error} />
          <div className="row">
            <Button type="submit" busy={change.isPending}>
              Change the password
            </Button>
            <p role="status">{change.isSuccess && <Done>Changed</Done>}</p>
          </div>
        </form>
      </Card>
    </>
  );
}
