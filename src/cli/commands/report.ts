import type { Command } from "commander";
import { ExperimentHistory } from "../../evals/history.js";
import { storedExperiment } from "../evals/find-experiment.js";
import { outputReport, type ReportOptions, withReportOptions } from "../evals/report-output.js";
import { databaseCommand, projectOption } from "../options.js";
import { withPipeline } from "../with-store.js";

export function register(program: Command): void {
  withReportOptions(
    databaseCommand(program, "report [experiment]", "Print a stored experiment again, by default the latest."),
  )
    .addOption(projectOption())
    .action((id: string | undefined, options: ReportOptions) =>
      withPipeline(options, async (pipeline) => {
        const report = await storedExperiment(new ExperimentHistory(pipeline.store, options.project), id ?? "latest");
        await outputReport(report, pipeline, options);
      }),
    );
}
