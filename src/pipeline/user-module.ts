import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** One export of a JavaScript or TypeScript file of the user's. */
export interface ModuleExport {
  file: string;
  name: string;
}

type Exports = Record<string, unknown>;

export const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** Reads `./agent.ts`, `./agent.ts#name` or `./agent.ts:name`. */
export function moduleExportOf(reference: string, folder: string): ModuleExport {
  const [, file = reference, name = "default"] = /^(.+\.\w+)[#:]([\w$]+)$/.exec(reference) ?? [];
  return { file: resolve(folder, file), name };
}

const SDK = "@tellwatch/sdk";

/**
 * `tellwatch` in a user's file is the copy that runs it, and so is the SDK where they have none, so that
 * `npx tellwatch eval` works where nothing is installed.
 */
function ownEntryPoints(file: string): Record<string, string> {
  const require = createRequire(import.meta.url);
  const folders = createRequire(file).resolve.paths(SDK) ?? [];
  const hasSdk = folders.some((folder) => existsSync(join(folder, SDK)));
  const subpaths = Object.keys(require("tellwatch/package.json").exports).map((subpath) => subpath.slice(1));
  return Object.fromEntries(
    (hasSdk ? ["tellwatch"] : ["tellwatch", SDK]).flatMap((name) =>
      subpaths.map((subpath) => [name + subpath, require.resolve(`tellwatch${subpath}`)]),
    ),
  );
}

/** The file that a path or a package's name stands for, where `from` is the file that gives it. */
export async function findModule(reference: string, from: string): Promise<string> {
  const file = resolve(dirname(from), reference);
  if (isFile(file)) return file;
  const { createJiti } = await import("jiti");
  const url = createJiti(resolve(from)).esmResolve(reference, { try: true });
  if (url?.startsWith("file:")) return fileURLToPath(url);
  const isPath = reference.startsWith(".") || isAbsolute(reference);
  throw new Error(isPath ? `there is no file ${file}` : `there is no file or installed package ${reference}`);
}

export async function importModule(file: string): Promise<Exports> {
  const { createJiti } = await import("jiti");
  const load = async (tsconfigPaths: boolean) =>
    createJiti(file, { interopDefault: true, tsconfigPaths, alias: ownEntryPoints(file) }).import<Exports>(file);
  // A tsconfig is read only when needed, since its paths may lead to types alone, or it may not load at all.
  return load(false).catch((error) => {
    if (!String(error?.code).endsWith("MODULE_NOT_FOUND")) throw error;
    return load(true);
  });
}

export async function importFunction<Fn>({ file, name }: ModuleExport): Promise<Fn> {
  const module = await importModule(file);
  if (typeof module[name] === "function") return module[name] as Fn;
  const fault = name === "default" ? "its default export is not a function" : `it exports no function named ${name}`;
  const others = Object.keys(module).filter((key) => typeof module[key] === "function");
  const choices = others.slice(0, 8).map((key) => `${basename(file)}#${key}`);
  throw new Error(choices.length > 0 ? `${fault}. Did you mean ${choices.join(" or ")}?` : fault);
}
