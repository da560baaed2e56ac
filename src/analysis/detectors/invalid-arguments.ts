import { type Call, type ModelStep, succeeded, toolKey } from "../../../core/conversation/index.js";
import { ATTRIBUTE, isJsonObject, parseJson } from "../../../core/model/index.js";
import { generalise } from "../issues.js";
import { excerpt } from "../language/shorten.js";
import { isHidden } from "../language/text.js";
import { isEndingTool } from "../language/tool-names.js";
import { defineDetector } from "./detector.js";
import { about, brief } from "./evidence.js";
import { recoveryOf } from "./recovery.js";
import { violationOf } from "./tool-schema.js";

interface Fault {
  reason: "not-json" | "unknown-tool" | "schema";
  what: string;
}

const NO_SUCH_TOOL =
  /\b(?:unknown|no such|not a valid|unrecogni[sz]ed) (?:tool|function)\b|\b(?:tool|function) \S{1,80} (?:was |is )?not (?:found|defined|registered)/i;

export const invalidArguments = defineDetector({
  name: "invalid-arguments",
  description:
    "The model's arguments are not JSON or break the tool's schema, or it asked for a tool that does not exist.",
  *detect(run) {
    for (const call of run.calls) {
      const fault = call.request && faultOf(call, call.request.step);
      if (!fault) continue;
      const didNoHarm = succeeded(call) || recoveryOf(run).remedyFor(call) !== undefined;
      const joint = fault.reason === "unknown-tool" ? ", " : " ";
      yield {
        severity: didNoHarm ? "warning" : "error",
        ...about(call),
        message: `The model asked for ${call.name}${joint}${fault.what}.`,
        title: `The model asks for ${call.name}${joint}${generalise(fault.what)}`,
        evidence: { tool: call.name, reason: fault.reason, arguments: brief(call.request?.arguments) },
      };
    }
  },
});

function faultOf(call: Call, step: ModelStep): Fault | undefined {
  const tools = step.request?.tools ?? [];
  const spec =
    tools.find(({ name }) => name === call.name) ?? tools.find(({ name }) => toolKey(name) === toolKey(call.name));
  // Some tracers list only part of the tools, so one that was seen working is taken to have existed.
  const wasSeenWorking = succeeded(call) && call.span !== undefined && call.span.attributes[ATTRIBUTE.rebuilt] !== true;
  const isUnlisted = tools.length > 0 && !spec && !wasSeenWorking && !isEndingTool(call.name);
  if (isUnlisted || NO_SUCH_TOOL.test(call.failure?.message ?? "")) {
    return { reason: "unknown-tool", what: "which is not one of its tools" };
  }

  const given = call.request?.arguments ?? null;
  if (given === null || step.span.status !== "ok" || (typeof given === "string" && isHidden(given))) return undefined;
  const args = typeof given === "string" ? parseJson(given.trim() || "{}") : given;
  if (args === undefined) {
    // Some tools take free text.
    const expectsJson = spec?.parameters !== undefined || /^\s*[{[]/.test(given as string) || !succeeded(call);
    return expectsJson ? { reason: "not-json", what: "with arguments that are not JSON" } : undefined;
  }
  const violation = isJsonObject(spec?.parameters) ? violationOf(spec.parameters, args) : undefined;
  if (!violation) return undefined;
  return {
    reason: "schema",
    what: `with arguments against its schema: ${excerpt(`${violation.field || "they"} ${violation.problem}`)}`,
  };
}
