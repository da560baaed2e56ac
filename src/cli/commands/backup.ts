import type { Command } from "commander";
import { backup } from "../../pipeline/backup.js";
import { databaseOption } from "../options.js";
import { terminalLine } from "../terminal.js";

export function register(program: Command): void {
  program
    .command("backup")
    .description("Copy the whole database to one file. Servers can keep running.")
    .argument("<file>", "where to write the backup; it must not exist yet")
    .addOption(databaseOption())
    .action(async (file: string, { db }: { db: string }) => {
      await backup(db, file);
      console.log(terminalLine(`Backed up to ${file}.`));
    });
}
