import type { Adoption, Pipeline } from "../pipeline/index.js";
import type { Config } from "./config-file.js";
import { terminalLine } from "./terminal.js";

/** Makes a config file's sections the project's settings. Those that it leaves out keep their stored values. */
export async function storeConfig(
  pipeline: Pipeline,
  { project, replaceRedaction }: Adoption & { project: string },
  config: Config,
  say = console.log,
): Promise<void> {
  const { path, declared } = config;
  if (Object.keys(declared).length === 0) return;
  const withheld = await pipeline.adoptSettings(project, declared, { replaceRedaction });
  say(terminalLine(`Stored settings from ${path}: ${Object.keys(declared).join(", ")}.`));
  if (declared.redaction) say("The redaction policy applies to traces that arrive from now on.");
  if (withheld) say(withheld);
}
