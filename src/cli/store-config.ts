import type { Pipeline } from "../pipeline/index.js";
import type { Config } from "./config-file.js";
import { terminalLine } from "./terminal.js";

/** Makes a config file's sections the project's settings. Those that it leaves out keep their stored values. */
export async function storeConfig(
  pipeline: Pipeline,
  project: string,
  config: Config,
  say = console.log,
): Promise<void> {
  const { path, settings, redaction, prices, declared } = config;
  const { analysis } = await pipeline.getSettings(project);
  const chosen = <Key extends keyof typeof analysis>(key: Key) => (declared.includes(key) ? settings : analysis)[key];
  await pipeline.updateSettings(project, {
    analysis: { detectors: chosen("detectors"), rules: chosen("rules"), tools: chosen("tools") },
    ...(declared.includes("redaction") && { redaction }),
    ...(declared.includes("prices") && { prices }),
  });
  say(terminalLine(`Stored settings from ${path}: ${declared.join(", ") || "none, for it is empty"}.`));
  if (declared.includes("redaction")) say("The redaction policy applies to traces that arrive from now on.");
}
