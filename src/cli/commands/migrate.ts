import type { Command } from "commander";
import { moveDatabase, upgrade } from "../../pipeline/backup.js";
import { displayed, isPostgresUrl } from "../../store/database/open.js";
import { databaseOption } from "../options.js";
import { terminalLine } from "../terminal.js";

export function register(program: Command): void {
  program
    .command("migrate")
    .description("Bring a database's tables up to date, or with --to copy all of it to another database.")
    .addOption(databaseOption())
    .option("--to <path or url>", "the database to copy to: a postgres:// URL or a SQLite file")
    .option("--force", "replace whatever that database holds")
    .action(async ({ db, to, force = false }: { db: string; to?: string; force?: boolean }) => {
      if (to === undefined) {
        if (force) throw new Error("--force goes with --to.");
        await upgrade(db, isPostgresUrl(db));
        console.log(terminalLine(`${displayed(db)} is up to date.`));
      } else {
        await moveDatabase(db, to, { replace: force });
        console.log(
          terminalLine(`Copied ${displayed(db)} to ${displayed(to)}. Start the server with that as its --db.`),
        );
      }
    });
}
