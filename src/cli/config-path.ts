import { existsSync } from "node:fs";
import { DEFAULT_PROJECT } from "./options.js";

const DEFAULT_FILES = ["tellwatch.yaml", "tellwatch.yml"];

/** The given file, or `tellwatch.yaml` in the current folder if there is one. */
export const configPath = (given?: string) => given ?? DEFAULT_FILES.find((name) => existsSync(name));

/** As with `serve`, a file that is only found in this folder speaks for the default project alone. */
export const configSetsProject = ({ config, project }: { config?: string; project: string }) =>
  config !== undefined || project === DEFAULT_PROJECT;
