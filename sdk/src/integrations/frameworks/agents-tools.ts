import { EventEmitter } from "node:events";
import { structured } from "../../../../core/model/index.js";
import { currentContext } from "../../tracing/context.js";
import { fromExactJson } from "../../tracing/exact-json.js";
import type { Outcome } from "../../tracing/interceptor.js";
import type { AnyFunction } from "../../tracing/span-call.js";
import { toSpanError } from "../../tracing/span-error.js";
import { singleton } from "../../tracing/state.js";
import { objectOf, objectsOf } from "../fields.js";
import { guarded } from "../guarded.js";
import { agentsContext } from "./agents-context.js";
import { errorOf } from "./agents-spans.js";
import { callFrameworkTool, isIntercepting, patchOnce } from "./tool-call.js";

// A trace processor is shown no agent or tool, and nothing at all where tracing is off, as it is in tests by default.
// The runner's lifecycle events hold both, and they pass through Node's EventEmitter whichever copy of the SDK runs.

interface FunctionTool {
  name: string;
  invoke: AnyFunction;
}

/** The tools whose `invoke` is ours for now. */
const borrowed = () => singleton("agents-borrowed-tools", () => new WeakSet<FunctionTool>());

function resultOf({ output, isVoid, told }: Outcome): unknown {
  return told === undefined ? (isVoid ? undefined : fromExactJson(output)) : structured(told);
}

function invokeIntercepted({ name }: FunctionTool, fn: AnyFunction, self: unknown, args: unknown[]): unknown {
  const { span } = currentContext();
  const current = agentsContext()?.span;
  const reported = objectOf(current?.spanData).type === "function" ? current : undefined;
  return callFrameworkTool({
    name,
    input: structured(String(args[1] || "{}")),
    span: span?.isAdoptable && !span.isIntercepted ? span : undefined,
    fn,
    self,
    args,
    // A tool's `invoke` turns what it throws into a result for the model, and marks its span.
    describe: (output) => ({ output, error: errorOf(reported?.error) }),
    revive: resultOf,
    recover(error, outcome) {
      if (outcome && outcome.output === null && outcome.told === undefined) return undefined;
      const { type, message } = toSpanError(error);
      reported?.setError({ message: "Error running tool", data: { error: `${type}: ${message}` } });
      return { result: outcome ? resultOf(outcome) : message };
    },
  });
}

/** Only for the call that the runner makes next, with no wait between, since the SDK finds a tool's parser by its `invoke`. */
function borrow(tool: FunctionTool): void {
  if (borrowed().has(tool)) return;
  const { invoke } = tool;
  tool.invoke = function (this: unknown, ...args: unknown[]) {
    tool.invoke = invoke;
    borrowed().delete(tool);
    return isIntercepting() ? invokeIntercepted(tool, invoke, this, args) : Reflect.apply(invoke, this, args);
  };
  borrowed().add(tool);
}

/** Each turn the runner asks its agent for these, MCP servers' tools among them. A handoff runs no tool. */
function announceTools(agent: object): void {
  for (const method of ["getAllTools", "getEnabledHandoffs"]) {
    patchOnce(Object.getPrototypeOf(agent), method, async (fn, self, args) => {
      const found: unknown = await Reflect.apply(fn, self, args);
      const names = objectsOf(found).flatMap((one) => one.toolName ?? (isFunctionTool(one) ? one.name : []));
      for (const interceptor of currentContext().interceptors) interceptor.expect?.(names.map(String));
      return found;
    });
  }
}

function isFunctionTool(value: unknown): value is FunctionTool {
  const { type, invoke } = Object(value);
  return type === "function" && typeof invoke === "function" && !Object.isFrozen(value);
}

function onEvent([event, _context, agent, tool]: unknown[]): void {
  if (typeof Object(agent).getAllTools !== "function") return;
  announceTools(agent as object);
  if (event === "agent_tool_start" && isFunctionTool(tool)) borrow(tool);
}

/** From now on the function tools that a runner calls under an interceptor go through the chain. */
export function interceptAgentsTools(): void {
  singleton("agents-events", () => {
    const { emit } = EventEmitter.prototype;
    EventEmitter.prototype.emit = function (this: EventEmitter, ...args) {
      const isOurs = args[0] === "agent_start" || args[0] === "agent_tool_start";
      if (isOurs && isIntercepting()) guarded(() => onEvent(args));
      return Reflect.apply(emit, this, args);
    };
  });
}
