import type { Command } from "commander";
import { counted } from "../../analysis/language/counted.js";
import type { Adoption } from "../../pipeline/index.js";
import { warnOfFailures } from "../analysis-failures.js";
import { loadConfig } from "../config-file.js";
import { databaseOption, projectOption, replaceRedactionOption } from "../options.js";
import { storeConfig } from "../store-config.js";
import { withPipeline } from "../with-store.js";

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
    .addOption(replaceRedactionOption())
    .action(async (options: Adoption & { db: string; project: string; config?: string }) => {
      const { db, project, config: file } = options;
      // A file that is only found here stores no settings, but its plugins still say what they find.
      const config = await loadConfig(file ?? process.env.TELLWATCH_CONFIG);
      await withPipeline({ db, project, create: file !== undefined, plugins: config.pluginFiles }, async (pipeline) => {
        if (file !== undefined) await storeConfig(pipeline, options, config);
        const total = await pipeline.store.reanalyse(project);
        let done = 0;
        await pipeline.analyseAll((step) => {
          done = Math.min(total, done + step.analysed);
          if (process.stderr.isTTY) process.stderr.write(step.more ? `\r${done} of ${total}` : "\r\x1b[K");
          warnOfFailures(step);
        });
        console.log(`Analysed ${counted(total, "trace")} again.`);
      });
    });
}
