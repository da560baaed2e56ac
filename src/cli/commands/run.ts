import { type Command, Option } from "commander";
import { configOption, databaseOption, projectOption } from "../options.js";
import { type RunOptions, traceProgram } from "../program/trace-program.js";
import { keyOption, serverOption } from "../remote.js";

const described = (option: Option, description: string) => Object.assign(option, { description });

/** What was typed outranks the environment, where TELLWATCH_ENDPOINT outranks TELLWATCH_DB. */
function withOneDestination(options: RunOptions, command: Command): RunOptions {
  const isTyped = (name: string) => command.getOptionValueSource(name) === "cli";
  const typed = [["db", "project"].find(isTyped), ...["server", "output"].filter(isTyped)].filter(Boolean);
  if (typed.length > 1) throw new Error(`Traces go to one place: give --${typed[0]} or --${typed[1]}, not both.`);
  const { server, ...rest } = options;
  return typed.length === 0 || isTyped("server") ? options : rest;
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
    .action((words: string[], options: RunOptions, command: Command) =>
      traceProgram(words, withOneDestination(options, command)),
    );
}
