import { randomUUID } from "node:crypto";
import { StoreInputError } from "../errors.js";
import { assignRole, changeAccess, insertPerson } from "./people.js";
import type { AccessDatabase } from "./tables.js";
import type { Invitation, NewPerson, Person } from "./types.js";

const COLUMNS = ["id", "project", "email", "role", "expires_at as expiresAt"] as const;

export function invitationRepository(db: AccessDatabase) {
  const { sql } = db;
  const open = () => sql.selectFrom("invitations").select(COLUMNS).where("expires_at", ">", Date.now());
  return {
    /** Replaces an earlier invitation of that address to the project. */
    addInvitation(
      invitation: Omit<Invitation, "id">,
      tokenHash: string,
      invitedBy: string | null,
    ): Promise<Invitation> {
      const { project, email, role, expiresAt } = invitation;
      const row = { project, email, role, expires_at: expiresAt, token_hash: tokenHash, invited_by: invitedBy };
      return changeAccess(db, project, async (transaction) => {
        await transaction
          .deleteFrom("invitations")
          .where((earlier) => earlier.and({ project, email }))
          .execute();
        return transaction
          .insertInto("invitations")
          .values({ id: randomUUID(), ...row })
          .returning(COLUMNS)
          .executeTakeFirstOrThrow();
      });
    },

    findInvitation(tokenHash: string): Promise<Invitation | undefined> {
      return open().where("token_hash", "=", tokenHash).executeTakeFirst();
    },

    listInvitations(project: string): Promise<Invitation[]> {
      return open().where("project", "=", project).orderBy("email").execute();
    },

    async deleteInvitation(project: string, id: string): Promise<boolean> {
      const deleted = await sql
        .deleteFrom("invitations")
        .where((row) => row.and({ project, id }))
        .executeTakeFirstOrThrow();
      return deleted.numDeletedRows > 0n;
    },

    /** Uses the invitation up, and makes the account if it is new. */
    acceptInvitation({ id, project, role }: Invitation, guest: Person | NewPerson): Promise<Person> {
      return changeAccess(db, project, async (transaction) => {
        const deleted = await transaction.deleteFrom("invitations").where("id", "=", id).executeTakeFirstOrThrow();
        if (deleted.numDeletedRows === 0n) throw new StoreInputError("not-found", "The invitation has been used.");
        const person = "id" in guest ? guest : await insertPerson(transaction, guest);
        await assignRole(transaction, project, person.id, role);
        return person;
      });
    },
  };
}
