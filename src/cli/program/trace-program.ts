import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Trace } from "../../../core/model/index.js";
import { type Exit, exitLike, runProgram } from "../../gateway/program.js";
import { NAME_VARIABLE, REDACTION_VARIABLE, SPOOL_VARIABLE } from "../../gateway/spool-format.js";
import { SpoolReader } from "../../gateway/spool-reader.js";
import { type Config, loadConfig } from "../config-file.js";
import { configSetsProject } from "../config-path.js";
import { refuseOverwriting } from "../files/output.js";
import { adoptRules } from "../project-rules.js";
import { terminalLine } from "../terminal.js";
import { type Destination, fileDestination, serverDestination, storeDestination, writeTraces } from "./destinations.js";
import { NOTHING_TRACED, reportOf } from "./report.js";

export interface RunOptions {
  name?: string;
  db: string;
  project: string;
  server?: URL | "";
  key?: string;
  output?: string;
  config?: string;
}

const READ_EVERY_MS = 500;
const RESCUE_FOLDER = ".tellwatch";
const PRELOAD = new URL("../../gateway/preload.js", import.meta.url);

async function destinationOf(options: RunOptions, config: Config): Promise<Destination> {
  const { output, server, key, db, project } = options;
  if (output !== undefined) return fileDestination(output);
  if (server) return serverDestination(server, key);
  return storeDestination(db, project, configSetsProject(options) ? config : undefined);
}

/** Passes on what the program records until it has ended. Gives the first failure to do so, which must not stop it. */
async function follow(spool: SpoolReader, destination: Destination, running: Promise<Exit>): Promise<unknown> {
  const ended = new AbortController();
  const stop = () => ended.abort();
  running.then(stop, stop);
  let failure: unknown;
  const pass = async (parts: Trace[]) => {
    if (parts.length > 0) await destination.update(parts).catch((error) => (failure ??= error));
  };
  for (let isLast = false; !isLast; ) {
    isLast = await setTimeout(READ_EVERY_MS, false, { signal: ended.signal }).catch(() => true);
    await pass(await spool.changes());
  }
  await pass(spool.close());
  return failure;
}

/** Keeps traces that did not arrive in a file, and says where they are. */
async function rescue(traces: Trace[], failure: unknown): Promise<Destination["placeOf"]> {
  const file = join(RESCUE_FOLDER, `unsent-${traces[0]?.id}.jsonl`);
  console.error(terminalLine(`tellwatch: the trace was not delivered: ${(failure as Error).message}.`));
  mkdirSync(RESCUE_FOLDER, { recursive: true });
  await writeTraces(traces, file);
  return () => `Kept in a file. To store it: tellwatch import ${file}`;
}

/** Runs a program with the tracer preloaded, delivers and reports its traces, and ends as the program ended. */
export async function traceProgram(command: string[], options: RunOptions): Promise<void> {
  refuseOverwriting(options.output, command);
  const config = loadConfig(options.config);
  const destination = await destinationOf(options, config);
  const stored = destination.settings;
  const { redaction, ...ownRules } = adoptRules(config, stored);
  const rules = stored ? { settings: stored.analysis, prices: stored.prices } : ownRules;
  const folder = mkdtempSync(join(tmpdir(), "tellwatch-run-"));
  const spool = new SpoolReader(folder);
  const running = runProgram(command, {
    ...process.env,
    NODE_OPTIONS: `--import=${PRELOAD} ${process.env.NODE_OPTIONS ?? ""}`.trim(),
    [SPOOL_VARIABLE]: folder,
    [NAME_VARIABLE]: options.name,
    [REDACTION_VARIABLE]: JSON.stringify(redaction),
  });

  async function deliver(): Promise<void> {
    let failure = await follow(spool, destination, running);
    await running;
    const traces = spool.traces();
    await destination.finish(traces).catch((error) => (failure ??= error));
    if (traces.length === 0) return console.error(NOTHING_TRACED);
    console.error(reportOf(traces, rules, failure ? await rescue(traces, failure) : destination.placeOf));
  }

  try {
    const [exit, delivery] = await Promise.allSettled([running, deliver()]);
    if (exit.status === "rejected") throw exit.reason;
    // Whatever became of the trace, the exit code is the program's.
    if (delivery.status === "rejected") {
      console.error(terminalLine(`tellwatch: the trace was lost: ${delivery.reason.message}`));
    }
    exitLike(exit.value);
  } finally {
    rmSync(folder, { recursive: true, force: true });
    await destination.close?.();
  }
}
