import type { Command } from "commander";
import { ExperimentHistory } from "../../evals/history.js";
import { printExperiments } from "../evals/experiment-list.js";
import { storedExperiment } from "../evals/find-experiment.js";
import { databaseCommand, type ProjectOptions, projectOption } from "../options.js";
import { terminalLine } from "../terminal.js";
import { withStore } from "../with-store.js";

export function register(program: Command): void {
  const baseline = program
    .command("baseline")
    .description("Choose the experiment that a suite's later runs are compared with.");

  databaseCommand(baseline, "set [experiment]", "Make an experiment, by default the latest, its suite's baseline.")
    .addOption(projectOption())
    .action((reference: string | undefined, options: ProjectOptions) =>
      withStore(options, async (store) => {
        const { id, suite } = await storedExperiment(
          new ExperimentHistory(store, options.project),
          reference ?? "latest",
        );
        await store.experiments.setBaseline(options.project, suite, id);
        console.log(terminalLine(`${id} is now the baseline of ${suite}.`));
      }),
    );

  databaseCommand(baseline, "unset <suite>", "Leave the suite of this name with no baseline.")
    .addOption(projectOption())
    .action((suite: string, options: ProjectOptions) =>
      withStore(options, async (store) => {
        if (!(await new ExperimentHistory(store, options.project).baselineOf(suite))) {
          throw new Error(`No suite named ${suite} has a baseline. \`tellwatch baseline show\` lists them.`);
        }
        await store.experiments.setBaseline(options.project, suite, null);
        console.log(terminalLine(`${suite} now has no baseline.`));
      }),
    );

  databaseCommand(baseline, "show [suite]", "List the baselines.")
    .option("--json", "print one line of JSON for each")
    .addOption(projectOption())
    .action((suite: string | undefined, options: ProjectOptions) =>
      withStore(options, async (store) => {
        const filter = { suite, baselinesOnly: true, limit: 10_000 };
        printExperiments(await new ExperimentHistory(store, options.project).list(filter), options);
      }),
    );
}
