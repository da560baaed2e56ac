import { type Command, Option } from "commander";
import type { Experiment } from "../../evals/experiment.js";
import { ExperimentHistory } from "../../evals/history.js";
import { markdownComparison } from "../../evals/reports/markdown.js";
import { compareExperiments, regressionsOf } from "../../evals/statistics/comparison.js";
import { experimentInFile, storedExperiment } from "../evals/find-experiment.js";
import { textComparison } from "../evals/text-report.js";
import { EXIT } from "../exit.js";
import { databaseOption, type ProjectOptions, projectOption } from "../options.js";
import { terminalLine } from "../terminal.js";
import { withStore } from "../with-store.js";

interface Options extends ProjectOptions {
  markdown?: boolean;
}

async function sidesOf(references: string[], options: Options): Promise<[Experiment, Experiment]> {
  // Opened only when needed, so that two files can be compared where there is no database.
  const withHistory = <T>(work: (history: ExperimentHistory) => Promise<T>) =>
    withStore(options, (store) => work(new ExperimentHistory(store, options.project)));
  const find = async (reference: string) =>
    experimentInFile(reference) ?? withHistory((history) => storedExperiment(history, reference));
  const current = await find(references.at(-1) ?? "latest");
  const [first = ""] = references;
  const baseline =
    references.length > 1 ? await find(first) : await withHistory((history) => history.baselineOf(current.suite));
  if (baseline) return [baseline, current];
  throw new Error(
    `The suite ${current.suite} has no baseline. Name two experiments, or use \`tellwatch baseline set\`.`,
  );
}

export function register(program: Command): void {
  program
    .command("compare")
    .description("Compare two experiments case by case. Exits 1 if a metric has clearly regressed.")
    .usage("[options] [[baseline] experiment]")
    .argument("[baseline]", "an id or a saved report (default: the suite's baseline)")
    .argument("[experiment]", "an id or a saved report (default: latest)")
    .option("--json", "print JSON")
    .addOption(new Option("--markdown", "print Markdown").conflicts("json"))
    .addOption(databaseOption())
    .addOption(projectOption())
    .action(async (_first, _second, options: Options, { args }: Command) => {
      const comparison = compareExperiments(...(await sidesOf(args, options)));
      if (options.json) console.log(terminalLine(JSON.stringify(comparison)));
      else console.log(options.markdown ? markdownComparison(comparison) : textComparison(comparison).join("\n"));
      if (regressionsOf(comparison).length > 0) process.exitCode = EXIT.failed;
    });
}
