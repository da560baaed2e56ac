import { invitationRepository } from "./invitations.js";
import { keyRepository } from "./keys.js";
import { peopleRepository } from "./people.js";
import { signInRepository } from "./sign-ins.js";
import type { AccessDatabase } from "./tables.js";

export function accessRepository(db: AccessDatabase) {
  // Asked on every request to a server without accounts, so it is built once.
  const stateQuery = db.sql
    .selectNoFrom(({ selectFrom }) => [
      selectFrom("people").select("id").limit(1).as("person"),
      selectFrom("api_keys").select("id").limit(1).as("key"),
    ])
    .compile();

  return {
    ...keyRepository(db),
    ...peopleRepository(db),
    ...invitationRepository(db),
    ...signInRepository(db),

    /** Whether an account or a key has been made. A revoked key counts. */
    async state(): Promise<{ hasPeople: boolean; hasKeys: boolean }> {
      const [first] = (await db.sql.executeQuery(stateQuery)).rows;
      return { hasPeople: Boolean(first?.person), hasKeys: Boolean(first?.key) };
    },

    async deleteExpired(): Promise<void> {
      for (const table of ["sign_ins", "sign_in_attempts", "setup_tokens", "invitations"] as const) {
        await db.sql.deleteFrom(table).where("expires_at", "<=", Date.now()).execute();
      }
    },
  };
}
