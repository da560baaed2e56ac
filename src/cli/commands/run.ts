import { type Command, Option } from "commander";
import type { Trace } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import {
  type Destination,
  fileDestination,
  serverDestination,
  storeDestination,
  traceLines,
} from "../../gateway/destinations.js";
import { exitLike } from "../../gateway/program.js";
import { traceProgram } from "../../gateway/trace-program.js";
import type { Adoption, Settings } from "../../pipeline/index.js";
import { keepingMasking } from "../../pipeline/keep-masking.js";
import { loadConfig } from "../config-file.js";
import { configSetsProject } from "../config-path.js";
import { refuseOverwriting, writeOutput } from "../files/output.js";
import { Reporter } from "../files/reporter.js";
import {
  configOption,
  databaseOption,
  type ProjectOptions,
  projectOption,
  replaceRedactionOption,
} from "../options.js";
import { adoptRules } from "../project-rules.js";
import { keyOption, serverOption } from "../remote.js";
import { reportOf } from "../run-report.js";
import { storeConfig } from "../store-config.js";
import { showCommand } from "../suggestions.js";
import { terminalLine } from "../terminal.js";
import { withPipeline } from "../with-store.js";

interface RunOptions extends ProjectOptions, Adoption {
  name?: string;
  server?: URL | "";
  key?: string;
  output?: string;
  config?: string;
}

const STANDARD_OUTPUT: Destination = {
  finish: (traces) => writeOutput(traceLines(traces), undefined, new Reporter(DEFAULT_REDACTOR)),
};

const described = (option: Option, description: string) => Object.assign(option, { description });

/** What was typed outranks the environment, where TELLWATCH_ENDPOINT outranks TELLWATCH_DB. */
function withOneDestination(options: RunOptions, command: Command): RunOptions {
  const isTyped = (name: string) => command.getOptionValueSource(name) === "cli";
  const typed = [["db", "project"].find(isTyped), ...["server", "output"].filter(isTyped)].filter(Boolean);
  if (typed.length > 1) throw new Error(`Traces go to one place: give --${typed[0]} or --${typed[1]}, not both.`);
  const { server, ...rest } = options;
  return typed.length === 0 || isTyped("server") ? options : rest;
}

async function run(words: string[], options: RunOptions): Promise<void> {
  const { name, output, server, key, db, project } = options;
  refuseOverwriting(output, words);
  const config = await loadConfig(options.config);

  async function traceTo(destination: Destination, placeOf: (trace: Trace) => string, stored?: Settings) {
    // The store takes the program's word for what is personal data, so it may allow only what the project does.
    const { allow, allowKeys } = keepingMasking(stored?.redaction ?? config.redaction, config.redaction).policy;
    const policy = { ...config.redaction, allow, allowKeys };
    const { redaction, ...ownRules } = adoptRules({ ...config, redaction: policy }, stored);
    const rules = stored ? { ...ownRules, settings: stored.analysis, prices: stored.prices } : ownRules;
    const { exit, delivery } = await traceProgram(words, { name, redaction, destination });
    if (delivery.status === "fulfilled") console.error(reportOf(delivery.value, rules, placeOf));
    else console.error(terminalLine(`tellwatch: the trace was lost: ${delivery.reason.message}`));
    // Whatever became of the trace, the exit code is the program's.
    exitLike(exit);
  }

  if (output !== undefined)
    return traceTo(output === "-" ? STANDARD_OUTPUT : fileDestination(output), () => `Written to ${output}.`);
  if (server) return traceTo(serverDestination(server, key), ({ id }) => `Sent to ${new URL(`traces/${id}`, server)}`);
  const { isPostgresUrl } = await import("../../store/database/open.js");
  const where = isPostgresUrl(db) ? "PostgreSQL" : db;
  const placeOf = ({ id }: Trace) => `Stored in ${where}. To read it: ${showCommand(id, options)}`;
  await withPipeline({ db, create: true, plugins: config.pluginFiles }, async (pipeline) => {
    if (configSetsProject(options)) await storeConfig(pipeline, options, config, console.error);
    await traceTo(storeDestination(pipeline, project), placeOf, await pipeline.getSettings(project));
  });
}

export function register(program: Command): void {
  const server = described(serverOption(), "send to this Tellwatch server instead").env("TELLWATCH_ENDPOINT");
  const { parseArg } = server;
  // To the SDK a blank variable is an unset one.
  server.argParser((text, previous) => (text.trim() ? parseArg?.(text.trim(), previous) : ""));

  program
    .enablePositionalOptions()
    .command("run")
    .description("Run an unchanged Node program, and trace its model calls and the tool steps between them.")
    .usage("[options] -- <command...>")
    .argument("<command...>", "such as: node agent.js")
    .passThroughOptions()
    .option("--name <agent>", "the trace's name (default: the script's file name)")
    .addOption(databaseOption())
    .addOption(projectOption())
    .addOption(server)
    .addOption(described(keyOption(), "an API key that may ingest, for --server"))
    .addOption(new Option("-o, --output <file>", "write to this file instead, gzipped if it ends in .gz"))
    .addOption(configOption())
    .addOption(replaceRedactionOption())
    .action((words: string[], options: RunOptions, command: Command) =>
      run(words, withOneDestination(options, command)),
    );
}
