import type { Command } from "commander";
import { ExperimentHistory } from "../../evals/history.js";
import { printExperiments } from "../evals/experiment-list.js";
import { databaseCommand, type ProjectOptions, projectOption, wholeNumber } from "../options.js";
import { withStore } from "../with-store.js";

export function register(program: Command): void {
  databaseCommand(program, "experiments", "List the stored runs of `tellwatch eval`, newest first.")
    .option("--suite <name>", "only this suite's")
    .option("--limit <n>", "how many", wholeNumber(1), 20)
    .option("--json", "print one line of JSON for each")
    .addOption(projectOption())
    .action((options: ProjectOptions & { suite?: string; limit: number }) =>
      withStore(options, async (store) => {
        printExperiments(await new ExperimentHistory(store, options.project).list(options), options);
      }),
    );
}
