import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Trace } from "../../core/model/index.js";
import type { RedactionSettings } from "../../core/redaction/index.js";
import { type Destination, fileDestination } from "./destinations.js";
import { type Exit, runProgram } from "./program.js";
import { NAME_VARIABLE, REDACTION_VARIABLE, SPOOL_VARIABLE } from "./spool-format.js";
import { SpoolReader } from "./spool-reader.js";

export interface ProgramOptions {
  /** The traces' name; the script's file name by default. */
  name?: string | undefined;
  redaction: RedactionSettings;
  destination: Destination;
}

export interface Delivery {
  traces: Trace[];
  /** Why they did not arrive, and the file that holds them instead. */
  rescued?: { cause: Error; file: string };
}

const READ_EVERY_MS = 500;
const RESCUE_FOLDER = ".tellwatch";
const PRELOAD = new URL("./preload.js", import.meta.url);

/** Passes on what the program records until it has ended. A failure to do so must not stop it. */
async function deliver(spool: SpoolReader, destination: Destination, running: Promise<Exit>): Promise<Delivery> {
  const ended = new AbortController();
  const stop = () => ended.abort();
  running.then(stop, stop);
  let cause: Error | undefined;
  const note = (error: Error) => (cause ??= error);
  const pass = async (parts: Trace[]) => {
    if (parts.length > 0) await destination.update?.(parts).catch(note);
  };
  for (let isLast = false; !isLast; ) {
    isLast = await setTimeout(READ_EVERY_MS, false, { signal: ended.signal }).catch(() => true);
    await pass(await spool.changes());
  }
  await pass(spool.close());
  await running;
  const traces = spool.traces();
  await destination.finish(traces).catch(note);
  if (!cause || !traces[0]) return { traces };

  const file = join(RESCUE_FOLDER, `unsent-${traces[0].id}.jsonl`);
  try {
    mkdirSync(RESCUE_FOLDER, { recursive: true });
    await fileDestination(file).finish(traces);
  } catch (error) {
    throw new Error(`${cause.message}, and then: ${(error as Error).message}`);
  }
  return { traces, rescued: { cause, file } };
}

/** Runs a program with the tracer preloaded and delivers its traces. Throws only if the program cannot be started. */
export async function traceProgram(
  command: string[],
  { name, redaction, destination }: ProgramOptions,
): Promise<{ exit: Exit; delivery: PromiseSettledResult<Delivery> }> {
  const folder = mkdtempSync(join(tmpdir(), "tellwatch-run-"));
  const running = runProgram(command, {
    ...process.env,
    NODE_OPTIONS: `--import=${PRELOAD} ${process.env.NODE_OPTIONS ?? ""}`.trim(),
    [SPOOL_VARIABLE]: folder,
    [NAME_VARIABLE]: name,
    [REDACTION_VARIABLE]: JSON.stringify(redaction),
  });
  const [delivery] = await Promise.allSettled([deliver(new SpoolReader(folder), destination, running)]);
  const exit = await running.finally(() => rmSync(folder, { recursive: true, force: true }));
  return { exit, delivery };
}
