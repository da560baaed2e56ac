import { randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { Argument, type Command, Option } from "commander";
import {
  addFirstOwner,
  emailSchema,
  invite,
  nameSchema,
  newPerson,
  passwordSchema,
} from "../../server/access/accounts.js";
import { hashPassword } from "../../server/access/secrets.js";
import { parseWith } from "../../server/parse-request.js";
import { ROLES, type Role } from "../../store/access/types.js";
import type { Store } from "../../store/index.js";
import {
  type DatabaseOptions,
  databaseCommand,
  type ProjectOptions,
  projectOption,
  publicUrlOption,
} from "../options.js";
import { printList } from "../table.js";
import { terminalLine } from "../terminal.js";
import { withStore } from "../with-store.js";

type InProject = ProjectOptions & { role?: Role };
type PasswordOptions = DatabaseOptions & { passwordStdin?: boolean };

const PASSWORD_OPTION = [
  "--password-stdin",
  "read the password from stdin; otherwise one is made and printed",
] as const;
const roleOption = () => new Option("--role <role>", "member unless given").choices(ROLES);

const emailOf = (address: string) => parseWith(emailSchema, address, "address");

/** Never an argument, which other users of the machine could read. */
async function passwordFrom({ passwordStdin }: PasswordOptions): Promise<string> {
  if (!passwordStdin) return randomBytes(15).toString("base64url");
  return parseWith(passwordSchema, (await text(process.stdin)).replace(/[\r\n]+$/, ""), "password");
}

async function personAt(store: Store, email: string) {
  const person = await store.access.findPerson(emailOf(email));
  if (!person) throw new Error(`There is no account for ${email}. \`tellwatch users list\` shows them.`);
  return person;
}

function report(message: string, password: string, { passwordStdin }: PasswordOptions): void {
  console.log(terminalLine(message));
  if (!passwordStdin) console.log(`Password, shown only now: ${password}`);
}

async function add(address: string, options: InProject & PasswordOptions & { name?: string }): Promise<void> {
  const email = emailOf(address);
  const name = options.name === undefined ? undefined : parseWith(nameSchema, options.name, "name");
  const password = await passwordFrom(options);
  const person = await newPerson(email, name, password);
  await withStore({ ...options, create: true }, async (store) => {
    if ((await store.access.state()).hasPeople) {
      const { project, role = "member" } = options;
      await store.access.addPerson(person, project, role);
      return report(`Added ${email} to the project ${project} as ${role}.`, password, options);
    }
    if ((options.role ?? "owner") !== "owner") throw new Error("The first account must be an owner. Leave out --role.");
    await addFirstOwner(store, person);
    report(`Added ${email} as the owner of every project. The server now asks everyone to sign in.`, password, options);
  });
}

function sendInvitation(address: string, options: InProject & { publicUrl?: string }): Promise<void> {
  return withStore(options, async (store) => {
    if (!(await store.access.state()).hasPeople) throw new Error("Make the first owner with `tellwatch users add`.");
    const { project, role = "member", publicUrl: origin = "http://127.0.0.1:4318" } = options;
    const guest = { email: emailOf(address), project, role };
    console.log((await invite(store, guest, { origin, personId: null })).url);
  });
}

function list(options: DatabaseOptions): Promise<void> {
  return withStore(options, async ({ access }) => {
    const people = await Promise.all(
      (await access.listPeople()).map(async (person) => ({
        ...person,
        roles: Object.fromEntries(await access.rolesOf(person.id)),
      })),
    );
    printList(people, options, {
      EMAIL: (person) => person.email,
      NAME: (person) => person.name,
      PROJECTS: ({ roles }) =>
        Object.entries(roles)
          .map(([project, role]) => `${project} (${role})`)
          .join(", "),
    });
  });
}

async function setPassword(email: string, options: PasswordOptions): Promise<void> {
  const password = await passwordFrom(options);
  await withStore(options, async (store) => {
    await store.access.setPassword((await personAt(store, email)).id, await hashPassword(password));
    report(`Changed the password of ${email}, who is now signed out everywhere.`, password, options);
  });
}

export function register(program: Command): void {
  const users = program.command("users").description("Manage the people who can sign in.");

  databaseCommand(users, "add <email>", "Make an account. The first one owns every project.")
    .option("--name <name>", "the name that the web app shows")
    .addOption(roleOption())
    .addOption(projectOption())
    .option(...PASSWORD_OPTION)
    .action(add);

  databaseCommand(users, "invite <email>", "Print a link with which someone joins a project.")
    .addOption(roleOption())
    .addOption(projectOption())
    .addOption(publicUrlOption())
    .action(sendInvitation);

  databaseCommand(users, "list", "List the accounts and their roles.")
    .option("--json", "one account a line")
    .action(list);

  databaseCommand(users, "role <email>", "Set someone's role in a project; `none` takes them out of it.")
    .addOption(projectOption())
    .addArgument(new Argument("<role>").choices([...ROLES, "none"]))
    .action((email: string, newRole: Role | "none", options: InProject) =>
      withStore(options, async (store) => {
        const { id } = await personAt(store, email);
        await store.access.setRole(options.project, id, newRole === "none" ? undefined : newRole);
        console.log(`Their role in the project ${options.project} is now ${newRole}.`);
      }),
    );

  databaseCommand(users, "password <email>", "Give someone a new password.")
    .option(...PASSWORD_OPTION)
    .action(setPassword);

  databaseCommand(users, "remove <email>", "Delete an account.").action((email: string, options: DatabaseOptions) =>
    withStore(options, async (store) => {
      await store.access.deletePerson((await personAt(store, email)).id);
      const { hasPeople } = await store.access.state();
      console.log(hasPeople ? "Removed." : "Removed the last account. A server on loopback no longer asks to sign in.");
    }),
  );
}
