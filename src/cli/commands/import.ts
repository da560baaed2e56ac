import type { Command } from "commander";
import { counted } from "../../analysis/language/counted.js";
import type { Adoption, FiledRun, Pipeline } from "../../pipeline/index.js";
import { warnOfFailures } from "../analysis-failures.js";
import { loadConfig } from "../config-file.js";
import { configSetsProject } from "../config-path.js";
import { type Place, Reporter } from "../files/reporter.js";
import { readFragments } from "../files/trace-files.js";
import { configOption, databaseOption, projectOption, replaceRedactionOption } from "../options.js";
import { storeConfig } from "../store-config.js";
import { withPipeline } from "../with-store.js";

interface Options extends Adoption {
  db: string;
  project: string;
  name?: string;
  config?: string;
}

/** Enough for a commit's cost to vanish, and little enough to keep memory flat. */
const BATCH_SPANS = 1000;

type Batch = Map<string, FiledRun & { place: Place }>;

/** Stores a batch and gives the ids of the traces that were taken. The pipeline redacts, by the project's policy. */
async function storeBatch(pipeline: Pipeline, project: string, batch: Batch, reporter: Reporter): Promise<string[]> {
  const { refused, taken } = await pipeline.importRuns(project, [...batch.values()]);
  for (const { traceId, where, reason } of refused) {
    reporter.problem(batch.get(traceId)?.place ?? { file: "import" }, `${where}: ${reason}`);
  }
  return taken;
}

async function importFiles(pipeline: Pipeline, files: string[], { project, name }: Options): Promise<void> {
  const reporter = new Reporter(await pipeline.redactor(project));
  const batch: Batch = new Map();
  const imported = new Set<string>();
  let spans = 0;
  let awaitsSpans = false;
  let closesIssues = false;
  let file = "";
  const flush = async () => {
    for (const traceId of await storeBatch(pipeline, project, batch, reporter)) imported.add(traceId);
    batch.clear();
    spans = 0;
    closesIssues = false;
    // Half of an OTLP trace would raise findings that its other half withdraws.
    if (!awaitsSpans) await pipeline.analyseAll(warnOfFailures);
  };

  for await (const read of readFragments(files, reporter, name)) {
    // One file's statuses must not close an issue over another file's runs.
    const closes = Boolean(read.review?.issues.length);
    const isOtherFile = read.place.file !== file && (closes || closesIssues);
    // A refusal names its trace, so a batch holds each trace once and the refusal can be given its line.
    if (spans >= BATCH_SPANS || batch.has(read.fragment.traceId) || isOtherFile) await flush();
    file = read.place.file;
    closesIssues ||= closes;
    batch.set(read.fragment.traceId, read);
    spans += read.fragment.spans.length + 1;
    awaitsSpans ||= read.fragment.header === undefined;
  }
  awaitsSpans = false;
  await flush();
  reporter.finish();
  const skipped = reporter.problems > 0 ? `; skipped ${counted(reporter.problems, "part")} of the input` : "";
  await reporter.print(`Imported ${counted(imported.size, "trace")}${skipped}.\n`);
}

export function register(program: Command): void {
  program
    .command("import")
    .description("Store the runs in trace files or chat transcripts, redacted and analysed.")
    .argument("<files...>", "JSON or JSON Lines, gzipped or not; - for standard input")
    .addOption(databaseOption())
    .addOption(projectOption())
    .option("--name <agent>", "the agent's name, for runs that give none")
    .addOption(configOption())
    .addOption(replaceRedactionOption())
    .action(async (files: string[], options: Options) => {
      const config = await loadConfig(options.config);
      await withPipeline({ ...options, create: true, plugins: config.pluginFiles }, async (pipeline) => {
        if (configSetsProject(options)) await storeConfig(pipeline, options, config);
        await importFiles(pipeline, files, options);
      });
    });
}
