import type { Detector } from "../analysis/detectors/detector.js";
import { checkPlugins } from "../analysis/plugins.js";
import { importModule } from "./user-module.js";

/** `earlier` and the detectors of one more module, whose default export is a detector or a list of them. */
export async function addPlugin(earlier: Detector[], file: string): Promise<Detector[]> {
  try {
    const own = [(await importModule(file)).default].flat();
    if (own.length === 0 || !own.every((one) => "detect" in Object(one))) {
      throw new Error("its default export must be a detector from defineDetector, or a list of them");
    }
    const plugins = [...earlier, ...own];
    checkPlugins(plugins);
    return plugins;
  } catch (error) {
    const cause = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ").trim();
    throw new Error(`cannot load the plugin ${file}: ${cause}`, { cause: error });
  }
}

export async function loadPlugins(files: string[] = []): Promise<Detector[]> {
  let plugins: Detector[] = [];
  for (const file of files) plugins = await addPlugin(plugins, file);
  return plugins;
}
