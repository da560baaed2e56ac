// Not every process that shares a database has the team's plugins. What they found outlasts an analysis without them.
import type { Detector, Observation } from "../analysis/detectors/detector.js";
import { ContractError } from "../analysis/observations.js";
import type { Summary } from "../analysis/summary.js";
import type { Store } from "../store/index.js";
import type { LoadedProject } from "./settings.js";

/** Says again what a detector said when it last read the trace. */
function standIn(name: string, { findings, unchecked }: Summary): Detector {
  return {
    name,
    description: "",
    *detect({ trace }) {
      const lack = unchecked?.find(({ detector }) => detector === name);
      if (lack?.failed) throw new ContractError(lack.reason);
      if (lack) yield { unchecked: lack.reason };
      for (const { spanId, evidence, ...finding } of findings.filter(({ detector }) => detector === name)) {
        const span = trace.spans.find(({ id }) => id === spanId);
        yield { ...finding, span, evidence: evidence as Observation["evidence"] };
      }
    },
  };
}

/** The project, able to analyse these traces again without losing the findings of plugins that are not loaded. */
export async function withStandIns(store: Store, id: string, project: LoadedProject, traceIds: string[]) {
  const names = project.absent.filter((name) => project.settings.analysis.detectors[name]?.enabled);
  if (names.length === 0) return project;
  const standIns = new Map<string, Detector[]>();
  for (const traceId of traceIds) {
    const summary = JSON.parse((await store.traceWithSummary(id, traceId))?.summary ?? "null");
    standIns.set(traceId, summary ? names.map((name) => standIn(name, summary)) : []);
  }
  return { ...project, standIns };
}

/** Notes the plugins that these summaries name. Names alone, since a database never says what code to run. */
export async function recordFinders(store: Store, id: string, project: LoadedProject, summaries: Summary[]) {
  const names = project.plugins.map(({ name }) => name).filter((name) => !project.finders.includes(name));
  const reported = summaries.flatMap(({ findings, unchecked = [] }) => [...findings, ...unchecked]);
  const found = names.filter((name) => reported.some(({ detector }) => detector === name));
  if (found.length === 0) return;
  await store.replaceSections(id, ({ finders = [] }) => ({ finders: [...new Set([finders, found].flat())] }));
}
