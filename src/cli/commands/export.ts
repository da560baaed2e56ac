import { type Command, Option } from "commander";
import { parseJson, valueAt } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import { END_OF_FILE, EXPORT_FORMATS, EXPORTS, type ExportFormat } from "../../formats/exports.js";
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

async function exportFromDatabase(options: Options, reporter: Reporter): Promise<void> {
  refuseOverwriting(options.output, [options.db]);
  await withPipeline(options, async (pipeline) => {
    // A server that was stopped may have left traces that no search finds yet.
    await pipeline.analyseAll();
    const file = await pipeline.exportTraces(options.project, {
      q: options.query,
      encoder: EXPORTS[formatOf(options)],
      onUnwritten: (id, error) => reporter.problem({ file: `trace ${id}` }, `left out: ${(error as Error).message}`),
    });
    await writeOutput(file, options.output, reporter);
  });
}

async function exportFromServer(server: URL, options: Options, reporter: Reporter): Promise<void> {
  const format = formatOf(options);
  const query = { q: options.query, format, report: "true" };
  const body = await askServer({ ...options, server }, "export", query, EXPORTS[format].contentType);
  const report: Uint8Array[] = [];
  async function* chunks() {
    for await (const chunk of body) {
      const end = report.length > 0 ? 0 : chunk.indexOf(END_OF_FILE);
      if (end >= 0) report.push(chunk.subarray(end));
      if (end !== 0) yield end < 0 ? chunk : chunk.subarray(0, end);
    }
  }
  await writeOutput(chunks(), options.output, reporter).catch((error: Error) => {
    throw error.cause ? new Error(`The connection to ${server.origin} broke, so the export is incomplete.`) : error;
  });
  const unwritten = valueAt(parseJson(Buffer.concat(report).subarray(1).toString()), "unwritten");
  for (const id of Array.isArray(unwritten) ? unwritten : []) {
    reporter.problem({ file: `trace ${id}` }, "left out: the server could not read it, and its log says why");
  }
}

export function register(program: Command): void {
  const command = program
    .command("export")
    .description(
      "Write stored traces as JSON Lines, as an archive that holds each message once, as CSV, or as chat examples for fine-tuning.",
    )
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
