import { type Command, Option } from "commander";
import { DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import { EXPORT_FORMATS, EXPORTS, type ExportFormat } from "../../formats/exports.js";
import type { Pipeline } from "../../pipeline/index.js";
import { outputOption, refuseOverwriting, writeOutput } from "../files/output.js";
import { Reporter } from "../files/reporter.js";
import { type SourceOptions, withSourceOptions } from "../read-from.js";
import { askServer } from "../remote.js";
import { withPipeline } from "../with-store.js";

interface Options extends SourceOptions {
  query?: string;
  format?: ExportFormat;
  output?: string;
}

const formatOf = ({ format, output }: Options) => format ?? (/\.csv(\.gz)?$/i.test(output ?? "") ? "csv" : "jsonl");

async function* encoded(pipeline: Pipeline, options: Options, reporter: Reporter): AsyncGenerator<string> {
  const { head, encode } = EXPORTS[formatOf(options)];
  yield head;
  for await (const stored of pipeline.eachTrace(options.project, options.query)) {
    try {
      yield encode(stored);
    } catch (error) {
      // Each model call repeats its history in JSON, and a very long run outgrows the longest string.
      if (!(error instanceof RangeError)) throw error;
      reporter.problem({ file: `trace ${stored.trace.id}` }, "too large to write as one line");
    }
  }
}

async function exportFromDatabase(options: Options, reporter: Reporter): Promise<void> {
  refuseOverwriting(options.output, [options.db]);
  await withPipeline(options, async (pipeline) => {
    // A wrong search is found before the output file is emptied.
    await pipeline.listTraces(options.project, { q: options.query, limit: 1 });
    // A server that was stopped may have left traces that no search finds yet.
    await pipeline.analyseAll();
    await writeOutput(encoded(pipeline, options, reporter), options.output, reporter);
  });
}

async function exportFromServer(server: URL, options: Options, reporter: Reporter): Promise<void> {
  const format = formatOf(options);
  const query = { q: options.query, format };
  const body = await askServer({ ...options, server }, "export", query, EXPORTS[format].contentType);
  await writeOutput(body.pipeThrough(new TextDecoderStream()), options.output, reporter).catch((error: Error) => {
    throw error.cause ? new Error(`The connection to ${server.origin} broke, so the export is incomplete.`) : error;
  });
}

export function register(program: Command): void {
  const command = program
    .command("export")
    .description("Write stored traces as JSON Lines, as CSV, or as chat examples for fine-tuning.")
    .option("-q, --query <search>", "only the traces that this search line finds")
    .addOption(new Option("--format <format>", "jsonl, unless --output ends in .csv").choices(EXPORT_FORMATS))
    .addOption(outputOption());
  withSourceOptions(command).action(async (options: Options) => {
    const reporter = new Reporter(DEFAULT_REDACTOR);
    await (options.server
      ? exportFromServer(options.server, options, reporter)
      : exportFromDatabase(options, reporter));
    reporter.finish();
  });
}
