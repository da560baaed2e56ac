import { useLocation } from "@tanstack/react-router";
import { request } from "../../api/client.js";
import { useSession } from "../../api/session.js";
import { ButtonLink } from "../../ui/button.js";
import { TextField } from "../../ui/form.js";
import { Loaded } from "../../ui/states.js";
import type { Entered } from "../../ui/write-form.js";
import { Entrance, EntranceForm } from "./entrance.js";
import { EmailField, NameField, NewPasswordField } from "./fields.js";

async function makeOwner({ text, optional, exact }: Entered) {
  // The server prints the token inside a link, and people paste either.
  const token = text("token").replace(/^.*#/, "");
  await request("POST", "/setup", {
    body: { token, name: optional("name"), email: text("email"), password: exact("password") },
  });
  return "/";
}

export function SetupPage() {
  const { hash: token } = useLocation();
  return (
    <Entrance title="Make the first account">
      <Loaded query={useSession()}>
        {({ state }) =>
          state === "setup" || state === "local" ? (
            <EntranceForm action="Make the account" enter={makeOwner}>
              <p className="muted">
                It owns every project and can invite others.
                {state === "local" &&
                  " From then on, everyone must sign in, and whatever sends traces needs an API key."}
              </p>
              {state === "setup" && (
                <TextField
                  key={token}
                  label="Set-up token"
                  name="token"
                  defaultValue={token}
                  hint="The server printed it when it started."
                  autoComplete="off"
                  required
                />
              )}
              <NameField />
              <EmailField />
              <NewPasswordField />
            </EntranceForm>
          ) : (
            <>
              <p>This server already has an owner.</p>
              <ButtonLink to="/">Go to Tellwatch</ButtonLink>
            </>
          )
        }
      </Loaded>
    </Entrance>
  );
}
