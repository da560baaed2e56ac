import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Trace } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import { Tellwatch } from "../../../sdk/src/index.js";
import { fragmentOf } from "../../formats/fragment.js";
import type { Settings } from "../../pipeline/index.js";
import type { Config } from "../config-file.js";
import { writeOutput } from "../files/output.js";
import { Reporter } from "../files/reporter.js";
import { storeConfig } from "../store-config.js";
import { showCommand } from "../suggestions.js";

/** Where a program's traces go. It is opened before the program starts, so that a mistake costs no model call. */
export interface Destination {
  /** The project's, where the destination has its own. */
  settings?: Settings;
  /** Takes what has changed while the program runs. */
  update(parts: Trace[]): Promise<void>;
  /** Throws unless these traces, whose every change it was given, have arrived. */
  finish(traces: Trace[]): Promise<void>;
  /** A sentence that leads the reader to the trace. */
  placeOf(trace: Trace): string;
  close?(): Promise<void>;
}

export function writeTraces(traces: Trace[], file: string): Promise<void> {
  async function* lines() {
    for (const trace of traces) yield `${JSON.stringify(trace)}\n`;
  }
  return writeOutput(lines(), file, new Reporter(DEFAULT_REDACTOR));
}

export function fileDestination(file: string): Destination {
  try {
    const existing = statSync(file, { throwIfNoEntry: false });
    if (existing?.isDirectory()) throw new Error("it is a folder");
    accessSync(existing ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw new Error(`Cannot write ${file}: ${(error as Error).message}`);
  }
  return {
    update: async () => {},
    finish: (traces) => writeTraces(traces, file),
    placeOf: () => `Written to ${file}.`,
  };
}

export function serverDestination(server: URL, apiKey: string | undefined): Destination {
  const client = new Tellwatch({ endpoint: server.href, apiKey });
  return {
    async update(parts) {
      for (const part of parts) client.sink(part);
    },
    async finish() {
      await client.flush();
      const { droppedSpans, droppedTraces } = client.stats;
      if (droppedSpans + droppedTraces > 0) throw new Error(`${server.origin} did not take all of it`);
    },
    placeOf: ({ id }) => `Sent to ${new URL(`traces/${id}`, server)}`,
  };
}

export async function storeDestination(db: string, project: string, config: Config | undefined): Promise<Destination> {
  const { openPipeline } = await import("../../pipeline/index.js");
  const { isPostgresUrl } = await import("../../store/database/open.js");
  const pipeline = await openPipeline(db);
  const update = async (parts: Trace[]) => {
    const [refusal] = (await pipeline.ingest(project, parts.map(fragmentOf))).refused;
    if (refusal) throw new Error(`${refusal.where}: ${refusal.reason}`);
  };
  const where = isPostgresUrl(db) ? "PostgreSQL" : db;
  try {
    if (config?.declared.length) await storeConfig(pipeline, project, config, console.error);
    return {
      settings: await pipeline.getSettings(project),
      update,
      finish: async () => void (await pipeline.analyseAll()),
      placeOf: ({ id }) => `Stored in ${where}. To read it: ${showCommand(id, { db, project })}`,
      close: () => pipeline.close(),
    };
  } catch (error) {
    await pipeline.close();
    throw error;
  }
}
