import { type ModelStep, matchesTool } from "../../../core/conversation/index.js";
import { cached, type ToolSpec } from "../../../core/model/index.js";
import { type Effect, readTool, type Tool } from "../language/tools.js";
import { fact } from "./fact.js";

type Run = { modelSteps: readonly ModelStep[] };

const toolboxOf = fact((modelSteps: readonly ModelStep[]) => {
  const specs = new Map<string, ToolSpec>();
  for (const { request, previous } of modelSteps) {
    if (request?.tools !== previous?.request?.tools)
      for (const spec of request?.tools ?? []) specs.set(spec.name, spec);
  }
  return { names: [...specs.keys()], read: cached((name: string) => readTool(name, specs.get(name))) };
});

/** The names of the tools that the run's models were offered. */
export const offeredIn = ({ modelSteps }: Run) => toolboxOf(modelSteps).names;

/** What a tool does, by all that the run says about it. */
export const toolIn = ({ modelSteps }: Run, name: string): Tool => toolboxOf(modelSteps).read(name);

/** The `tools` setting has the last word on a tool's effect. */
export const effectsIn = (run: Run, { read, write }: Record<"read" | "write", string[]>) =>
  cached((name: string): Effect => {
    if (write.some((pattern) => matchesTool(pattern, name))) return "write";
    return read.some((pattern) => matchesTool(pattern, name)) ? "read" : toolIn(run, name).effect;
  });
