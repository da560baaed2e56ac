import type { Command } from "commander";
import { restore } from "../../pipeline/backup.js";
import { displayed } from "../../store/database/open.js";
import { databaseOption } from "../options.js";
import { terminalLine } from "../terminal.js";

export function register(program: Command): void {
  program
    .command("restore")
    .description("Make the database what it was when a backup was taken. Stop its servers first.")
    .argument("<file>", "a file that `tellwatch backup` wrote")
    .addOption(databaseOption())
    .option("--force", "replace whatever the database holds")
    .action(async (file: string, { db, force = false }: { db: string; force?: boolean }) => {
      await restore(file, db, { replace: force });
      console.log(terminalLine(`Restored ${file} to ${displayed(db)}.`));
    });
}
