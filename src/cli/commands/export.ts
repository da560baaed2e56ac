import { type Command, Option } from "commander";
import { parseJson, valueAt } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import { EXPORT_FORMATS, EXPORTS, type ExportFormat } from "../../formats/exports.js";
import { UNWRITTEN } from "../../formats/trace-line.js";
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

/** Enough of a reply's end to hold the lines that name the runs which the server left out. */
const TAIL_BYTES = 1 << 16;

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
  const query = { q: options.query, format };
  const body = await askServer({ ...options, server }, "export", query, EXPORTS[format].contentType);
  let tail = Buffer.alloc(0);
  async function* chunks() {
    for await (const chunk of body) {
      tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
      yield chunk;
    }
  }
  await writeOutput(chunks(), options.output, reporter).catch((error: Error) => {
    throw error.cause ? new Error(`The connection to ${server.origin} broke, so the export is incomplete.`) : error;
  });
  for (const line of tail.toString().split("\n")) {
    const id = line.startsWith(`{"${UNWRITTEN}"`) && valueAt(parseJson(line), UNWRITTEN);
    if (id) reporter.problem({ file: `trace ${id}` }, "left out: the server could not read it, and its log says why");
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
