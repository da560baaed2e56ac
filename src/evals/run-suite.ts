import { checkPlugins } from "../analysis/plugins.js";
import type { Experiment } from "./experiment.js";
import { type Report, reportOf } from "./report.js";
import { type ExperimentOptions, runExperiment } from "./runner/run-experiment.js";
import { loadSuite } from "./suite/load.js";
import type { SuiteDefinition } from "./suite/schema.js";

export interface RunSuiteOptions extends Omit<ExperimentOptions, "settings" | "prices" | "redaction"> {
  /** An earlier report to compare with. */
  baseline?: Experiment | undefined;
}

/** Runs a suite, given as a file or an object, as `tellwatch eval` does, but stores and prints nothing. */
export async function runSuite(source: string | SuiteDefinition, options: RunSuiteOptions = {}): Promise<Report> {
  checkPlugins(options.plugins ?? []);
  const suite = await loadSuite(source, options.plugins);
  return reportOf(await runExperiment(suite, options), suite.gates, options.baseline);
}
