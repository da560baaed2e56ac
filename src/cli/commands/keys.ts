import { type Command, Option } from "commander";
import { createKey, nameSchema } from "../../server/access/accounts.js";
import { parseWith } from "../../server/parse-request.js";
import { KEY_SCOPES, type KeyScope } from "../../store/access/types.js";
import { databaseCommand, type ProjectOptions, projectOption } from "../options.js";
import { dateText, printList } from "../table.js";
import { withStore } from "../with-store.js";

export function register(program: Command): void {
  const keys = program.command("keys").description("Make, list and revoke a project's API keys.");

  databaseCommand(keys, "create <name>", "Make a key and print it. It is never shown again.")
    .addOption(projectOption())
    .addOption(new Option("--scope <scope>", "what it may do").choices(KEY_SCOPES).default("ingest"))
    .action(async (name: string, options: ProjectOptions & { scope: KeyScope }) => {
      const wanted = { project: options.project, scope: options.scope, name: parseWith(nameSchema, name, "name") };
      await withStore({ ...options, create: true }, async (store) => {
        const { key, secret } = await createKey(store, wanted);
        console.error(`Made the ${key.scope} key ${key.id} for the project ${key.project}. It is shown only now:`);
        console.log(secret);
      });
    });

  databaseCommand(keys, "list", "List the keys, without their secrets.")
    .addOption(projectOption())
    .option("--json", "one key a line")
    .action((options: ProjectOptions) =>
      withStore(options, async (store) => {
        printList(await store.access.listKeys(options.project), options, {
          ID: (key) => key.id,
          NAME: (key) => key.name,
          KEY: (key) => `${key.hint}…`,
          SCOPE: (key) => key.scope,
          MADE: (key) => dateText(key.createdAt),
          REVOKED: (key) => (key.revokedAt === null ? "" : dateText(key.revokedAt)),
        });
      }),
    );

  databaseCommand(keys, "revoke <id>", "Revoke a key, at once and on every server.")
    .addOption(projectOption())
    .action((id: string, options: ProjectOptions) =>
      withStore(options, async (store) => {
        // The id is not repeated, because someone may have given the secret in its place.
        if (!(await store.access.revokeKey(options.project, id))) {
          throw new Error(
            `The project ${options.project} has no key with that id. \`tellwatch keys list\` shows the ids.`,
          );
        }
        console.log("Revoked.");
      }),
    );
}
