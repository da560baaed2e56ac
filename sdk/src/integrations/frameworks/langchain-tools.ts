import { isJsonObject, type Json, structured } from "../../../../core/model/index.js";
import { fromExactJson, toExactJson } from "../../tracing/exact-json.js";
import type { ResultHooks } from "../../tracing/intercepted-call.js";
import type { Outcome } from "../../tracing/interceptor.js";
import type { RecordingSpan } from "../../tracing/recording-span.js";
import { singleton } from "../../tracing/state.js";
import { toJson } from "../../tracing/to-json.js";
import { objectOf, objectsOf } from "../fields.js";
import { toolResultOf } from "./langchain-values.js";
import { callFrameworkTool, isPatched, patchOnce } from "./tool-call.js";

// A callback is shown only what `toJSON` made of a tool or graph, and can give no result. So under an interceptor
// `toJSON` is patched to lead back to its object, and each tool's `_call` to go through the chain.

interface Tool {
  name: string;
  responseFormat?: string;
}

type SpanFinder = (runId: string | undefined) => RecordingSpan | undefined;

const originals = () => singleton("langchain-originals", () => new WeakMap<object, object>());

/** LangGraph knows a Command by these members. */
class RecordedCommand {
  readonly lc_direct_tool_output = true;
  declare readonly update?: Json;

  constructor(fields: Json) {
    Object.assign(this, fields);
  }

  _updateAsTuples(): unknown[] {
    const { update } = this;
    if (isJsonObject(update)) return Object.entries(update);
    const isTuple = (entry: Json) => Array.isArray(entry) && entry.length === 2 && typeof entry[0] === "string";
    return Array.isArray(update) && update.every(isTuple) ? update : [["__root__", update]];
  }
}

function hooksOf({ responseFormat }: Tool): ResultHooks {
  const hasArtifact = responseFormat === "content_and_artifact";
  const partsOf = (result: unknown) => (hasArtifact && Array.isArray(result) ? result : [result]);
  return {
    describe: (result) => toolResultOf(partsOf(result)[0]),
    keep(outcome, settled, span): Outcome {
      const { interrupts } = objectOf(settled);
      if (outcome.error) return interrupts ? { ...outcome, wire: { interrupts: toJson(interrupts) } } : outcome;
      // A generator yields its progress, and returns its result.
      const isStreamed = outcome.delivery === "async-iterator";
      const [content, artifact] = partsOf(isStreamed ? span.metadata.return_value : settled);
      const kept = {
        ...outcome,
        ...(isStreamed && { output: toExactJson(content, span.keepsBytes), delivery: "promise" as const }),
      };
      return artifact === undefined ? kept : { ...kept, wire: { artifact: toExactJson(artifact, span.keepsBytes) } };
    },
    revive({ output, isVoid, told, wire }) {
      const isCommand = objectOf(output).lg_name === "Command";
      const plain = told === undefined ? (isVoid ? undefined : fromExactJson(output)) : structured(told);
      const content = isCommand ? new RecordedCommand(fromExactJson(output) as Json) : plain;
      const { artifact } = objectOf(wire);
      return hasArtifact ? [content, artifact && fromExactJson(artifact)] : content;
    },
    recover(error, outcome) {
      const { interrupts } = objectOf(outcome?.wire);
      if (interrupts) Object.assign(error as Error, { interrupts, is_bubble_up: true });
      // The tool did not throw, but answered with a message that reports a failure.
      else if (outcome && outcome.output !== null)
        return { result: hasArtifact ? [outcome.output, null] : outcome.output };
      return undefined;
    },
  };
}

const isTool = (value: unknown): value is Tool =>
  typeof Object(value)._call === "function" && "schema" in Object(value);

export class LangChainTools {
  constructor(private readonly spanOf: SpanFinder) {}

  /** Loads the app's own package where it can be found from here. A bundle is reached later, through its messages. */
  async watchPackage(): Promise<void> {
    const name = "@langchain/core/tools";
    const tools = await import(/* webpackIgnore: true */ /* @vite-ignore */ name).catch(() => undefined);
    if (!tools) return;
    this.watch(tools.StructuredTool.prototype);
    // A tool that is given no callbacks is never serialised.
    patchOnce(tools.StructuredTool.prototype, "call", (fn, self, args) => {
      this.#intercept(self);
      return Reflect.apply(fn, self, args);
    });
  }

  /** `sample` is any of LangChain's objects, all of which have one base class. */
  watch(sample: unknown): void {
    let base: object | null = Object(sample);
    while (base && !Object.hasOwn(base, "toJSONNotImplemented")) base = Object.getPrototypeOf(base);
    if (!base) return;
    patchOnce(base, "toJSON", (fn, self, args) => {
      const serialized: object = Reflect.apply(fn, self, args);
      originals().set(serialized, self as object);
      return serialized;
    });
  }

  /** Whether the tool that a callback was shown now goes through the chain. */
  interceptShown(serialized: unknown): boolean {
    return this.#intercept(originals().get(serialized as object));
  }

  /** The names of the tools that a graph's nodes or an executor hold, all of which now go through the chain. */
  interceptHeld(serialized: unknown): string[] {
    const chain = objectOf(originals().get(serialized as object));
    const nodes = Object.values(objectOf(objectOf(chain.builder).nodes)).map((node) => objectOf(node).runnable);
    const tools = [chain, ...nodes].flatMap((holder) => objectsOf(objectOf(holder).tools));
    return tools.filter((tool) => this.#intercept(tool)).map(({ name }) => String(name));
  }

  #intercept(tool: unknown): boolean {
    if (!isTool(tool)) return false;
    patchOnce(tool, "_call", (fn, self, args) => {
      const [parsed, manager, config] = args;
      const input = objectOf(objectOf(config).toolCall).args ?? parsed;
      const span = this.spanOf(objectOf(manager).runId as string | undefined);
      return callFrameworkTool({ name: tool.name, input, span, fn, self, args, ...hooksOf(tool) });
    });
    return isPatched(tool, "_call");
  }
}
