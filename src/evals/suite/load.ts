import { createHash } from "node:crypto";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { canonicalJson, isJsonObject } from "../../../core/model/index.js";
import { readModelSpec } from "../../../sdk/src/internal.js";
import type { Detector } from "../../analysis/detectors/detector.js";
import { nameOf } from "../../analysis/evaluators/index.js";
import { type Path, type Problem, ProblemsError, problemsOf, WITH_HINTS } from "../../formats/problems.js";
import { importModule, isFile } from "../../pipeline/user-module.js";
import { type Gates, gateProblem } from "../gates.js";
import { agentSourceOf } from "./agent-source.js";
import { readYaml } from "./as-typed.js";
import { resolveCases, withFunctions } from "./cases.js";
import { isClient, type SuiteDefinition, suiteSchema } from "./schema.js";
import { readText, type Stated, within } from "./stated.js";
import type { AgentSource, Case, Suite } from "./suite.js";

// Cases are checked one by one, each where it was written.
const settingsSchema = suiteSchema.extend({
  cases: z.union([z.string(), z.array(z.unknown())], "is missing, or is not a list or a file"),
});
type Settings = z.output<typeof settingsSchema>;

/** The settings that are right, so that a mistake in one does not hide the mistakes that others lead to. */
function soundSettings(stated: Stated, problems: Problem[]): Partial<Settings> {
  const { error } = settingsSchema.safeParse(stated.value, WITH_HINTS);
  for (const problem of error ? problemsOf(error, stated.placeOf) : []) problems.push(problem);
  const fields = Object.entries(settingsSchema.shape);
  return Object.fromEntries(fields.map(([key, schema]) => [key, schema.safeParse(within(stated, key).value).data]));
}

function hashOf(cases: Case[]): string {
  const text = JSON.stringify(cases, (key, value) => {
    if (key === "cassette") return undefined;
    return typeof value === "function" || value instanceof RegExp ? String(value) : value;
  });
  return createHash("sha256")
    .update(canonicalJson(JSON.parse(text)))
    .digest("hex")
    .slice(0, 16);
}

function byPlace(problems: Problem[]): Problem[] {
  return problems.toSorted((a, b) => a.place.localeCompare(b.place, "en", { numeric: true }));
}

function checkModels(
  settings: Pick<Partial<Settings>, "judge" | "user_model">,
  report: (path: Path, fault: string) => void,
) {
  for (const key of ["judge", "user_model"] as const) {
    const choice = settings[key];
    try {
      if (choice && !isClient(choice)) readModelSpec(typeof choice === "string" ? choice : choice.model);
    } catch (error) {
      report([key], `${key}: ${(error as Error).message}`);
    }
  }
}

async function resolveSuite(stated: Stated, file: string | undefined, plugins: readonly Detector[]): Promise<Suite> {
  const folder = resolve(file ? dirname(file) : ".");
  const problems: Problem[] = [];
  const report = (path: Path, message: string) => problems.push({ place: stated.placeOf(path), message });
  const { defaults, rules, cases: statedCases, ...settings } = soundSettings(stated, problems);

  let agent: AgentSource | undefined;
  try {
    agent = settings.agent ? agentSourceOf(settings.agent, folder) : undefined;
  } catch (error) {
    report(["agent"], (error as Error).message);
  }
  checkModels(settings, report);
  const imports = (settings.imports ?? []).map((path, index) => {
    if (!isFile(resolve(folder, path))) report(["imports", index], `imports: there is no file ${path}`);
    return resolve(folder, path);
  });
  const statedDefaults = within(within(stated, "defaults"), "evaluators");
  const evaluators = await withFunctions(defaults?.evaluators ?? [], statedDefaults, folder, problems);
  if (rules) evaluators.push({ type: "rules", rules, severity: "warning" });
  const caseSettings = {
    folder,
    defaults: { tags: [], context: [], ...defaults, evaluators },
    judge: settings.judge,
    plugins,
    hasUserModel: Boolean(settings.user_model ?? settings.judge),
    cassetteFolder: settings.cassettes?.folder,
  };
  const cases = statedCases ? await resolveCases(within(stated, "cases"), caseSettings, problems) : [];
  if (cases.length === 0 && problems.length === 0) report(["cases"], "the suite has no cases");
  if (agent?.kind === "webhook" && cases.some(({ cassette, stand_ins }) => cassette || stand_ins)) {
    report(["agent"], "a webhook agent runs in another process, so its cases cannot have cassettes or stand_ins");
  }

  const gates: Gates = settings.gates ?? {};
  const names = new Set(cases.flatMap((one) => one.evaluators.map(nameOf)));
  for (const [metric, gate] of Object.entries(gates)) {
    const fault = gateProblem(metric, gate, names);
    if (fault) report(["gates", metric], `gates.${metric} ${fault}`);
  }
  if (problems.length > 0 || !agent) throw new ProblemsError(byPlace(problems));
  return {
    ...(settings as Settings),
    file: file && resolve(file),
    folder,
    agent,
    imports,
    cases,
    gates,
    hash: hashOf(cases),
  };
}

async function readSuiteFile(file: string): Promise<Stated> {
  const problems: Problem[] = [];
  const text = readText(file, problems);
  if (text === undefined) throw new ProblemsError(problems);
  if (/\.[cm]?[jt]s$/i.test(file)) {
    const module = await importModule(resolve(file)).catch((error: Error) => {
      throw new ProblemsError([{ place: file, message: error.message }]);
    });
    return { value: module.default, placeOf: () => file };
  }
  const document = readYaml(file, text, problems);
  if (problems.length > 0) throw new ProblemsError(problems);
  return document;
}

/** Loads a YAML, JSON, JavaScript or TypeScript suite, or checks one given as an object. Throws all problems together. */
export async function loadSuite(source: string | SuiteDefinition, plugins: readonly Detector[] = []): Promise<Suite> {
  if (typeof source !== "string") return resolveSuite({ value: source, placeOf: () => "suite" }, undefined, plugins);
  const stated = await readSuiteFile(source);
  if (isJsonObject(stated.value)) return resolveSuite(stated, source, plugins);
  throw new ProblemsError([{ place: source, message: "it holds no suite, which has a name, an agent and cases" }]);
}
