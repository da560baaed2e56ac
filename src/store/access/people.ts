import { randomUUID } from "node:crypto";
import type { Kysely } from "kysely";
import { StoreInputError } from "../errors.js";
import { withLock } from "../locks.js";
import type { AccessDatabase, AccessTables } from "./tables.js";
import type { Member, NewPerson, Person, Role } from "./types.js";

type Sql = Kysely<AccessTables>;

/** Changes to who may do what in a project take turns, on every server, so that their checks hold. */
export function changeAccess<T>(db: AccessDatabase, project: string, change: (transaction: Sql) => Promise<T>) {
  return withLock(db, "access", project, change);
}

/** Accounts belong to no project, and no project's work waits for a change to one. */
const NO_PROJECT = "";

export async function insertPerson(sql: Sql, { email, name, passwordHash }: NewPerson): Promise<Person> {
  const person = await sql
    .insertInto("people")
    .values({ id: randomUUID(), email, name, password_hash: passwordHash, created_at: Date.now() })
    .onConflict((conflict) => conflict.column("email").doNothing())
    .returning(["id", "email", "name"])
    .executeTakeFirst();
  if (!person) throw new StoreInputError("conflict", "There is already an account with that address.");
  return person;
}

/** Gives a person this role, or with none takes them out of the project. It never takes a project's last owner. */
export async function assignRole(sql: Sql, project: string, personId: string, role: Role | undefined): Promise<void> {
  if (role !== "owner") {
    const owners = await sql
      .selectFrom("memberships")
      .selectAll()
      .where((row) => row.and({ project, role: "owner" }))
      .execute();
    if (owners.length === 1 && owners[0]?.person_id === personId) {
      throw new StoreInputError("conflict", "A project needs an owner. Make someone else an owner first.");
    }
    // A link that they kept would otherwise let them back in.
    await sql
      .deleteFrom("invitations")
      .where((row) => row.and({ project, invited_by: personId }))
      .execute();
  }
  // An invitation to them would otherwise undo this, whenever they used it.
  const address = sql.selectFrom("people").select("email").where("id", "=", personId);
  await sql.deleteFrom("invitations").where("project", "=", project).where("email", "in", address).execute();
  await sql
    .deleteFrom("memberships")
    .where((row) => row.and({ project, person_id: personId }))
    .execute();
  if (role) await sql.insertInto("memberships").values({ project, person_id: personId, role }).execute();
}

export function peopleRepository(db: AccessDatabase) {
  const { sql } = db;
  return {
    addSetupToken: async (tokenHash: string, expiresAt: number): Promise<void> => {
      await sql.insertInto("setup_tokens").values({ token_hash: tokenHash, expires_at: expiresAt }).execute();
    },

    async isSetupToken(tokenHash: string): Promise<boolean> {
      const token = await sql
        .selectFrom("setup_tokens")
        .selectAll()
        .where("token_hash", "=", tokenHash)
        .executeTakeFirst();
      return token !== undefined && token.expires_at > Date.now();
    },

    /** Makes the very first account, as the owner of these projects. Of two that race, one is refused. */
    addFirstOwner(owner: NewPerson, projects: string[]): Promise<Person> {
      return changeAccess(db, NO_PROJECT, async (transaction) => {
        if (await transaction.selectFrom("people").select("id").limit(1).executeTakeFirst()) {
          throw new StoreInputError("conflict", "This server already has an owner. Ask them for an invitation.");
        }
        const person = await insertPerson(transaction, owner);
        for (const project of projects) await assignRole(transaction, project, person.id, "owner");
        await transaction.deleteFrom("setup_tokens").execute();
        return person;
      });
    },

    addPerson(newPerson: NewPerson, project: string, role: Role): Promise<Person> {
      return changeAccess(db, project, async (transaction) => {
        const person = await insertPerson(transaction, newPerson);
        await assignRole(transaction, project, person.id, role);
        return person;
      });
    },

    findPerson(email: string): Promise<(Person & { passwordHash: string }) | undefined> {
      const people = sql.selectFrom("people").select(["id", "email", "name", "password_hash as passwordHash"]);
      return people.where("email", "=", email).executeTakeFirst();
    },

    listPeople(): Promise<Person[]> {
      return sql.selectFrom("people").select(["id", "email", "name"]).orderBy("email").execute();
    },

    /** Also signs the person out everywhere. */
    setPassword(personId: string, passwordHash: string): Promise<void> {
      return changeAccess(db, NO_PROJECT, async (transaction) => {
        await transaction
          .updateTable("people")
          .set({ password_hash: passwordHash })
          .where("id", "=", personId)
          .execute();
        await transaction.deleteFrom("sign_ins").where("person_id", "=", personId).execute();
      });
    },

    /** For the operator, who may remove even a last owner. */
    deletePerson(personId: string): Promise<void> {
      return changeAccess(db, NO_PROJECT, async (transaction) => {
        await transaction.deleteFrom("sign_ins").where("person_id", "=", personId).execute();
        await transaction.deleteFrom("invitations").where("invited_by", "=", personId).execute();
        await transaction.deleteFrom("memberships").where("person_id", "=", personId).execute();
        await transaction.deleteFrom("people").where("id", "=", personId).execute();
      });
    },

    /** The person's role in each of their projects. */
    async rolesOf(personId: string): Promise<Map<string, Role>> {
      const rows = await sql.selectFrom("memberships").selectAll().where("person_id", "=", personId).execute();
      return new Map(rows.map(({ project, role }) => [project, role]));
    },

    setRole(project: string, personId: string, role: Role | undefined): Promise<void> {
      return changeAccess(db, project, (transaction) => assignRole(transaction, project, personId, role));
    },

    listMembers(project: string): Promise<Member[]> {
      return sql
        .selectFrom("memberships")
        .innerJoin("people", "people.id", "memberships.person_id")
        .select(["id", "email", "name", "role"])
        .where("project", "=", project)
        .orderBy("email")
        .execute();
    },
  };
}
