import type { Command } from "commander";
import { type DatabaseOptions, DEFAULT_PROJECT, databaseCommand } from "../options.js";
import { dateText, printList } from "../table.js";
import { withStore } from "../with-store.js";

export function register(program: Command): void {
  const projects = program.command("projects").description("Make, list, rename and delete projects.");

  databaseCommand(projects, "create <id>", "Make a project. The owners of the default project own it too.")
    .option("--name <name>", "the name that the web app shows")
    .action((id: string, options: DatabaseOptions & { name?: string }) =>
      withStore({ ...options, create: true }, async (store) => {
        const project = await store.createProject({ id, name: options.name });
        for (const member of await store.access.listMembers(DEFAULT_PROJECT)) {
          if (member.role === "owner") await store.access.setRole(project.id, member.id, "owner");
        }
        console.log(`Made the project ${project.id}.`);
      }),
    );

  databaseCommand(projects, "list", "List the projects.")
    .option("--json", "one project a line")
    .action((options: DatabaseOptions) =>
      withStore(options, async (store) => {
        printList(await store.listProjects(), options, {
          ID: (project) => project.id,
          NAME: (project) => project.name,
          MADE: (project) => dateText(project.createdAt),
        });
      }),
    );

  databaseCommand(projects, "rename <id> <name>", "Change the name that the web app shows.").action(
    (id: string, name: string, options: DatabaseOptions) =>
      withStore({ ...options, project: id }, async (store) => {
        await store.renameProject(id, name);
        console.log("Renamed.");
      }),
  );

  databaseCommand(projects, "delete <id>", "Delete a project with its traces, keys and settings.")
    .option("--yes", "confirm it")
    .action((id: string, options: DatabaseOptions & { yes?: boolean }) =>
      withStore({ ...options, project: id }, async (store) => {
        if (!options.yes) throw new Error(`This deletes all of the project ${id} for good. Add --yes to go ahead.`);
        await store.deleteProject(id);
        console.log(`Deleted the project ${id}.`);
      }),
    );
}
