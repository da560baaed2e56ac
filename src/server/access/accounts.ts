import { z } from "zod";
import type { ApiKey, Invitation, NewPerson, Person } from "../../store/access/types.js";
import { DAY_MS, MINUTE_MS } from "../../store/durations.js";
import type { Store } from "../../store/index.js";
import { HttpError } from "../errors.js";
import { INVITATION_DAYS, SESSION_DAYS, SETUP_TOKEN_DAYS } from "./lifetimes.js";
import { hashPassword, hashToken, newKeySecret, newToken, verifyPassword } from "./secrets.js";

export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(/^[^\s@\p{Cc}]+@[^\s@\p{Cc}]+$/u, "Give an e-mail address.");
export const nameSchema = z
  .string()
  .trim()
  .min(1, "Give a name.")
  .max(100)
  .regex(/^\P{Cc}*$/u, "A name cannot hold control characters.");
export const passwordSchema = z.string().min(10, "A password needs 10 characters or more.").max(1024);

const inDays = (days: number) => Date.now() + days * DAY_MS;

/** The secret is returned here and never again. */
export async function createKey(store: Store, key: Pick<ApiKey, "project" | "name" | "scope">) {
  const secret = newKeySecret();
  return { key: await store.access.addKey({ ...key, hint: secret.slice(0, 7) }, hashToken(secret)), secret };
}

export async function newPerson(email: string, name: string | undefined, password: string): Promise<NewPerson> {
  return { email, name: name ?? email.replace(/@.*/, ""), passwordHash: await hashPassword(password) };
}

/** The first person owns every project that was made before there were accounts. */
export async function addFirstOwner(store: Store, owner: NewPerson): Promise<Person> {
  const projects = (await store.listProjects()).map(({ id }) => id);
  return store.access.addFirstOwner(owner, projects);
}

export async function createSetupToken(store: Store): Promise<string> {
  const token = newToken();
  await store.access.addSetupToken(hashToken(token), inDays(SETUP_TOKEN_DAYS));
  return token;
}

/** The token is in the link's fragment, which browsers send to no server and so reaches no proxy's log. */
export async function invite(
  store: Store,
  guest: Pick<Invitation, "project" | "email" | "role">,
  from: { origin: string; personId: string | null },
) {
  const members = await store.access.listMembers(guest.project);
  if (members.some(({ email }) => email === guest.email)) throw new HttpError(409, "They are already in this project.");
  const token = newToken();
  const open = { ...guest, expiresAt: inDays(INVITATION_DAYS) };
  const invitation = await store.access.addInvitation(open, hashToken(token), from.personId);
  return { invitation, url: `${from.origin}/invite#${token}` };
}

export async function startSession(store: Store, person: Person): Promise<string> {
  const token = newToken();
  await store.access.addSession(hashToken(token), person.id, inDays(SESSION_DAYS));
  return token;
}

const ATTEMPT_WINDOW_MINUTES = 15;

/** The person with this address and password. Wrong guesses are limited. */
export async function checkPassword(store: Store, email: string, password: string, address: string): Promise<Person> {
  // The narrow limit stands before the account's, so that one address cannot lock a person out everywhere.
  const limits = [
    { subject: hashToken(`address ${address}`), most: 100 },
    { subject: hashToken(`pair ${email} ${address}`), most: 10 },
    { subject: hashToken(`account ${email}`), most: 100 },
  ];
  // Counted before the check and refunded after it, so that guesses made at once all count.
  for (const { subject, most } of limits) {
    const { attempts, expiresAt } = await store.access.countAttempt(subject, ATTEMPT_WINDOW_MINUTES * MINUTE_MS);
    if (attempts <= most) continue;
    const retryAfterSeconds = Math.max(1, Math.ceil((expiresAt - Date.now()) / 1000));
    const limit = `${most} failed sign-ins in ${ATTEMPT_WINDOW_MINUTES} minutes`;
    const wait = `${Math.ceil(retryAfterSeconds / 60)} min`;
    throw new HttpError(429, `The limit of ${limit} was reached. Try again in ${wait}.`, { retryAfterSeconds });
  }
  const account = await store.access.findPerson(email);
  if (!(await verifyPassword(password, account?.passwordHash)) || !account) {
    throw new HttpError(401, "The address or the password is wrong.", { code: "bad-credentials" });
  }
  for (const { subject } of limits) await store.access.refundAttempt(subject);
  return { id: account.id, email: account.email, name: account.name };
}
