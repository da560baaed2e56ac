import { structured } from "../../../../core/model/index.js";
import { currentContext } from "../../tracing/context.js";
import { fromExactJson } from "../../tracing/exact-json.js";
import type { Outcome } from "../../tracing/interceptor.js";
import { singleton } from "../../tracing/state.js";
import { TOOL_NAME_ATTR } from "../../tracing/wrap-function.js";
import { admitUnseen, type Claim } from "../claims.js";
import { objectOf, objectsOf } from "../fields.js";
import { callFrameworkTool, isPatched, patchOnce } from "./tool-call.js";

interface Tool {
  type?: string;
  isProviderExecuted?: boolean;
  execute?: unknown;
  toModelOutput?: unknown;
}

export type ToolSet = Record<string, Tool | undefined>;

/** Results that are already what `toModelOutput` made of the real ones. */
const toldResults = () => singleton("ai-told-results", () => new WeakSet<object>());

/** Of a tool that streams its progress, the last item is the result. */
function finalOf(outcome: Outcome): Outcome {
  const { output, delivery } = outcome;
  const isStreamed = delivery === "async-iterator" && Array.isArray(output);
  return isStreamed ? { ...outcome, output: output.at(-1) ?? null, delivery: "promise" } : outcome;
}

function revive(tool: Tool, outcome: Outcome): unknown {
  const { output, isVoid, told } = finalOf(outcome);
  const result = told === undefined ? (isVoid ? undefined : fromExactJson(output)) : structured(told);
  if (told === undefined || !tool.toModelOutput) return result;
  const converted = { type: "text", value: told };
  toldResults().add(converted);
  return converted;
}

const isWrapped = (tool: Tool | undefined, name: string) => Object(tool?.execute)[TOOL_NAME_ATTR] === name;

/** `executeTool` may refuse a call but cannot give its result, so the tools' own functions are patched. */
export function interceptTools(tools: ToolSet): void {
  for (const [name, tool] of Object.entries(tools)) {
    if (!tool || isWrapped(tool, name)) continue;
    patchOnce(tool, "execute", (fn, self, args) => {
      const { span } = currentContext();
      const theirs = span?.isAdoptable && !span.isIntercepted ? span : undefined;
      const hooks = { keep: finalOf, revive: (outcome: Outcome) => revive(tool, outcome) };
      return callFrameworkTool({ name, input: args[0], span: theirs, fn, self, args, ...hooks });
    });
    patchOnce(tool, "toModelOutput", (fn, self, args) => {
      const { output } = objectOf(args[0]);
      return toldResults().has(output as object) ? output : Reflect.apply(fn, self, args);
    });
  }
}

export function isIntercepted(tools: ToolSet, name: string): boolean {
  if (Object.hasOwn(tools, name)) return isPatched(tools[name], "execute") || isWrapped(tools[name], name);
  // The SDK refuses a call to a tool that it lacks. But a provider's own tools go by other names in its replies.
  return !Object.values(tools).some((tool) => tool?.type === "provider" && !tool.execute && !tool.isProviderExecuted);
}

/** A model's result or stream, which fails at a call for a tool that must not run. */
export function admitted<Result>(result: Result, claim: Claim): Result {
  const admit = (part: unknown) => {
    const { type, toolName, providerExecuted } = objectOf(part);
    if (type === "tool-call" && !providerExecuted) admitUnseen(claim, { toolCalls: [{ name: String(toolName) }] });
  };
  const { content, stream } = Object(result);
  for (const part of objectsOf(content)) admit(part);
  if (claim.sent || !(stream instanceof ReadableStream)) return result;
  const checking = new TransformStream({
    transform(part, controller) {
      admit(part);
      controller.enqueue(part);
    },
  });
  return { ...result, stream: stream.pipeThrough(checking) };
}
