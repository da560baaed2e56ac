import type { Command } from "commander";
import { counted } from "../../analysis/language/counted.js";
import type { Pipeline } from "../../pipeline/index.js";
import { loadConfig } from "../config-file.js";
import { databaseOption, projectOption } from "../options.js";
import { storeConfig } from "../store-config.js";
import { terminalLine } from "../terminal.js";
import { withPipeline } from "../with-store.js";

async function analyseQueue(pipeline: Pipeline, total: number) {
  let done = 0;
  for (let more = true; more; ) {
    const step = await pipeline.analysePending();
    done = Math.min(total, done + step.analysed);
    more = step.more;
    if (process.stderr.isTTY) process.stderr.write(more ? `\r${done} of ${total}` : "\r\x1b[K");
    for (const { traceId, error } of step.failed) {
      console.error(terminalLine(`warning: trace ${traceId} could not be analysed: ${error}`));
    }
  }
}

export function register(program: Command): void {
  program
    .command("reanalyze")
    .description("Analyse a project's stored traces again, with its present settings.")
    .addOption(databaseOption())
    .addOption(projectOption())
    .option(
      "--config <file>",
      "first store this file's detectors, rules, prices and redaction as the project's settings",
    )
    .action(async ({ db, project, config: file }: { db: string; project: string; config?: string }) => {
      const config = file === undefined ? undefined : loadConfig(file);
      await withPipeline({ db, project, create: config !== undefined }, async (pipeline) => {
        if (config) await storeConfig(pipeline, project, config);
        const total = await pipeline.store.reanalyse(project);
        await analyseQueue(pipeline, total);
        console.log(`Analysed ${counted(total, "trace")} again.`);
      });
    });
}
