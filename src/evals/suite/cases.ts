import { createHash } from "node:crypto";
import { relative, resolve } from "node:path";
import type { Detector } from "../../analysis/detectors/detector.js";
import type { CustomEvaluator } from "../../analysis/evaluators/custom.js";
import { type EvaluatorOptions, lackOf, nameOf } from "../../analysis/evaluators/index.js";
import { type Path, type Problem, problemsOf, WITH_HINTS } from "../../formats/problems.js";
import { importFunction, moduleExportOf } from "../../pipeline/user-module.js";
import { clientOf } from "../models.js";
import { readCaseFile } from "./case-files.js";
import { caseSchema, type ModelChoice } from "./schema.js";
import { type Stated, within } from "./stated.js";
import type { Case } from "./suite.js";

export interface CaseSettings {
  folder: string;
  defaults: Pick<Case, "evaluators" | "tags" | "context">;
  judge: ModelChoice | undefined;
  plugins: readonly Detector[];
  hasUserModel: boolean;
  cassetteFolder: string | undefined;
}

/** A file name that any system accepts, and that two ids never share, even where letter case is ignored. */
export function cassetteNameOf(id: string): string {
  const safe = id
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, "-")
    .slice(0, 80);
  return `${safe === id ? id : `${safe}-${createHash("sha256").update(id).digest("hex").slice(0, 8)}`}.json`;
}

/** Loads the functions that `custom` evaluators name. `stated` is the list as it was written. */
export async function withFunctions(list: EvaluatorOptions[], stated: Stated, folder: string, problems: Problem[]) {
  const loaded: EvaluatorOptions[] = [];
  for (const [index, options] of list.entries()) {
    if (options.type !== "custom" || !options.module) {
      loaded.push(options);
      continue;
    }
    try {
      loaded.push({ ...options, fn: await importFunction<CustomEvaluator>(moduleExportOf(options.module, folder)) });
    } catch (error) {
      const [cause] = (error as Error).message.split("\n");
      problems.push({ place: stated.placeOf([index, "module"]), message: `cannot load ${options.module}: ${cause}` });
    }
  }
  return loaded;
}

/** Two of one name become `contains` and `contains_2`, so that each has a column and a metric of its own. */
function withDistinctNames(evaluators: EvaluatorOptions[]): EvaluatorOptions[] {
  const taken = new Set<string>();
  return evaluators.map((options) => {
    let name = nameOf(options);
    for (let n = 2; taken.has(name); n++) name = `${nameOf(options)}_${n}`;
    taken.add(name);
    return { ...options, name };
  });
}

async function resolveCase(stated: Stated, settings: CaseSettings, problems: Problem[]): Promise<Case | undefined> {
  const parsed = caseSchema.safeParse(stated.value, WITH_HINTS);
  if (!parsed.success) {
    for (const problem of problemsOf(parsed.error, stated.placeOf)) problems.push(problem);
    return undefined;
  }
  const { id, input, turns, user, expected, tags, context, cassette } = parsed.data;
  const { folder, defaults, judge, plugins, cassetteFolder } = settings;
  const report = (path: Path, fault: string) =>
    problems.push({ place: stated.placeOf(path), message: `case ${id}: ${fault}` });
  if (input === undefined && !turns && !user) report([], "needs an input, turns or a user");
  if (input !== undefined && turns) report(["turns"], "takes an input or turns, not both");
  if (user && !settings.hasUserModel) report(["user"], "needs the suite's user_model or judge, to play the user");

  const own = await withFunctions(parsed.data.evaluators, within(stated, "evaluators"), folder, problems);
  const inherited = defaults.evaluators.filter((one) => !own.some((other) => nameOf(other) === nameOf(one)));
  for (const options of [...inherited, ...own]) {
    const lack = lackOf(options, { expected, plugins, judge: judge ? { client: clientOf(judge) } : undefined });
    if (lack) report(own.includes(options) ? ["evaluators", own.indexOf(options)] : [], `${options.type} ${lack}`);
  }
  const cassetteFile = cassette ?? (cassetteFolder && `${cassetteFolder}/${cassetteNameOf(id)}`);
  return {
    ...parsed.data,
    evaluators: withDistinctNames([...inherited, ...own]),
    tags: [...new Set([...defaults.tags, ...tags])],
    context: [...defaults.context, ...context],
    cassette: cassetteFile && resolve(folder, cassetteFile),
  };
}

/** `stated` is the suite's `cases`: a file, or a list of cases and files. */
export async function resolveCases(stated: Stated, settings: CaseSettings, problems: Problem[]): Promise<Case[]> {
  const entries = Array.isArray(stated.value) ? stated.value.map((_, index) => within(stated, index)) : [stated];
  const cases: Case[] = [];
  const firstPlaces = new Map<string, string>();
  for (const entry of entries) {
    const file = typeof entry.value === "string" && relative(".", resolve(settings.folder, entry.value));
    for (const one of file ? readCaseFile(file, problems) : [entry]) {
      const resolved = await resolveCase(one, settings, problems);
      if (!resolved) continue;
      const [place, first] = [one.placeOf(["id"]), firstPlaces.get(resolved.id)];
      if (first) problems.push({ place, message: `case ${resolved.id}: that id is already used at ${first}` });
      else firstPlaces.set(resolved.id, place);
      cases.push(resolved);
    }
  }
  return cases;
}
