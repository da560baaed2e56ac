import type { AsyncLocalStorage } from "node:async_hooks";
import type { Json, JsonObject } from "../../../core/model/index.js";
import { ATTRIBUTE, firstText, structured } from "../../../core/model/index.js";
import { addContextSource } from "../tracing/context.js";
import type { SpanEnding } from "../tracing/live.js";
import type { SpanStart } from "../tracing/recording-span.js";
import { beforeReplay } from "../tracing/replay-preparation.js";
import { admitUnseen, claimByContent, contentClaimOf } from "./claims.js";
import { interceptFetch } from "./fetch.js";
import { objectOf, objectsOf } from "./fields.js";
import { LangChainTools } from "./frameworks/langchain-tools.js";
import { modelResultOf, plainMessage, readableValue, toolResultOf } from "./frameworks/langchain-values.js";
import { type FrameworkArguments, type FrameworkOptions, optionsOf } from "./frameworks/options.js";
import { SpanTree } from "./frameworks/span-tree.js";
import { askToRunUnpatched, isIntercepting } from "./frameworks/tool-call.js";
import { guarded } from "./guarded.js";
import { modelSpanStart, replyAttributes } from "./model-span.js";
import { recordedRequest } from "./recorded-request.js";

export type { FrameworkOptions };

interface CallState {
  /** That of the latest model call: LangChain shows a signal to no other callback. */
  signal?: AbortSignal;
  streamed: Map<string, string>;
  /** Under an interceptor: the tools that the call's graphs are known to hold. */
  tools?: string[];
}

const tree = () => SpanTree.of<CallState>("langchain", () => ({ streamed: new Map() }));

const tools = new LangChainTools((id) => tree().get(id)?.span);

beforeReplay("langchain", () => {
  interceptFetch();
  return tools.watchPackage();
});

const HIDDEN_TAG = "langsmith:hidden";
const INTERNAL_METADATA = /^(?:ls_|lc_|langgraph_|checkpoint_|__|versions$)/;

/** The step that LangChain is running here. It tracks that once LangGraph or `@langchain/core/context` is loaded. */
function runningStepId(): string | undefined {
  type Store = { extra?: Record<symbol, { callbacks?: { getParentRunId?(): string | undefined } } | undefined> };
  const storage: AsyncLocalStorage<Store> | undefined = Reflect.get(
    globalThis,
    Symbol.for("ls:tracing_async_local_storage"),
  );
  return storage?.getStore()?.extra?.[Symbol.for("lc:child_config")]?.callbacks?.getParentRunId?.();
}

function nameOf(serialized: unknown, runName: string | undefined): string {
  const { id, name } = objectOf(serialized);
  return runName ?? firstText(name, Array.isArray(id) ? id.at(-1) : undefined) ?? "step";
}

function endingOf(error: unknown, signal: AbortSignal | undefined): SpanEnding {
  const { name, message, is_bubble_up } = objectOf(error);
  // LangGraph pauses for a person, or jumps to another graph, by throwing.
  if (is_bubble_up === true) return { attributes: { [ATTRIBUTE.interruptedBy]: name } };
  const isAborted = name === "AbortError" || (signal?.aborted && [error, message].includes(signal.reason));
  return isAborted && name !== "TimeoutError" ? { status: "cancelled" } : { error };
}

/** Pass it in `callbacks`. It joins the run that is open, or starts one for each call. */
export class TellwatchCallbackHandler {
  readonly name = "tellwatch";
  /** Otherwise LangChain runs callbacks later, from a queue, when the run may have ended. */
  readonly awaitHandlers = true;
  readonly #options: FrameworkOptions;

  constructor(...settings: FrameworkArguments) {
    this.#options = optionsOf(settings);
    // LangGraph tells of its interrupts only to handlers that bear this mark.
    Reflect.set(this, Symbol.for("langgraph.graph_callback_handler"), true);
    addContextSource("langchain", () => tree().placeOf(runningStepId()));
  }

  /** So that an interceptor can refuse a tool. */
  get raiseError(): boolean {
    return isIntercepting();
  }

  // LangChain's types list these parameters in another order than the one in which it passes them.
  handleChainStart(
    chain: unknown,
    inputs: unknown,
    id: string,
    parentId?: string,
    tags: string[] = [],
    metadata?: unknown,
    _runType?: string,
    runName?: string,
    extra?: unknown,
  ): void {
    guarded(() => {
      const isInner = tree().get(parentId) !== undefined;
      const isGraphNode = tags.some((tag) => tag.startsWith("graph:step:"));
      const name = nameOf(chain, runName);
      if (isInner && tags.includes(HIDDEN_TAG)) return this.#open(id, parentId, metadata, undefined);
      const input = objectOf(extra).lc_defers_inputs ? undefined : readableValue(inputs);
      return this.#open(id, parentId, metadata, {
        kind: isGraphNode || !isInner ? "agent_step" : "custom",
        name,
        input,
      });
    });
    const state = isIntercepting() ? tree().get(id)?.call.state : undefined;
    if (state) state.tools = [...(state.tools ?? []), ...(guarded(() => tools.interceptHeld(chain)) ?? [])];
  }

  handleChainEnd(outputs: unknown, id: string, _parentId?: string, _tags?: string[], late?: unknown): void {
    guarded(() => {
      const node = tree().get(id);
      const step = node?.span ?? (node?.call.id === id ? node.call.run?.trace : undefined);
      // A chain that streams knows its input only now.
      const { inputs } = objectOf(late);
      if (step && inputs) step.input = readableValue(inputs);
      tree().close(id, { output: step && readableValue(outputs) });
    });
  }

  /** A breakpoint such as `interruptBefore` asks nothing, and no step throws for it. */
  handleInterrupt(event: unknown): void {
    guarded(() => {
      const { runId, interrupts } = objectOf(event);
      const asked = objectsOf(interrupts).flatMap(({ value }) => (value === undefined ? [] : [value]));
      const question = firstText(...asked);
      const reason = question ? `an answer to "${question}"` : asked.length > 0 ? "a person's answer" : "a go-ahead";
      tree().pause(String(runId), "interrupt", reason, asked.length > 1 ? asked : asked[0]);
    });
  }

  handleChatModelStart(
    _model: unknown,
    batches: unknown[][],
    id: string,
    parentId?: string,
    extra?: unknown,
    _tags?: string[],
    metadata?: unknown,
  ): void {
    if (isIntercepting()) guarded(() => tools.watch(batches[0]?.[0]));
    guarded(() => this.#openModelCall(id, parentId, (batches[0] ?? []).map(plainMessage), extra, metadata));
  }

  handleLLMStart(
    _model: unknown,
    prompts: string[],
    id: string,
    parentId?: string,
    extra?: unknown,
    _tags?: string[],
    metadata?: unknown,
  ): void {
    guarded(() => this.#openModelCall(id, parentId, prompts[0] ?? "", extra, metadata));
  }

  handleLLMNewToken(token: string, _index: unknown, id: string): void {
    const node = tree().get(id);
    if (!node?.span) return;
    const { streamed } = node.call.state;
    if (!streamed.has(id))
      node.span.metadata = { [ATTRIBUTE.timeToFirstTokenMs]: node.span.now() - node.span.startTime };
    streamed.set(id, (streamed.get(id) ?? "") + token);
  }

  handleLLMEnd(result: unknown, id: string): void {
    const { output, usage, id: responseId } = guarded(() => modelResultOf(result)) ?? {};
    const attributes = { ...replyAttributes(output), [ATTRIBUTE.responseId]: responseId };
    const node = tree().get(id);
    node?.call.state.streamed.delete(id);
    tree().close(id, { output, usage, attributes });
    const claim = node?.span && isIntercepting() && contentClaimOf(node.span);
    if (claim) admitUnseen(claim, claim.span.output);
  }

  handleToolStart(
    tool: unknown,
    input: string,
    id: string,
    parentId?: string,
    _tags?: string[],
    metadata?: unknown,
    runName?: string,
    toolCallId?: string,
  ): Promise<void> | undefined {
    const attributes = { [ATTRIBUTE.toolCallId]: toolCallId };
    const span = { name: nameOf(tool, runName), input: structured(input), attributes, adoptable: true };
    guarded(() => this.#open(id, parentId, metadata, { kind: "tool_call", ...span }));
    if (!isIntercepting() || guarded(() => tools.interceptShown(tool))) return undefined;
    return askToRunUnpatched(tree().get(id)?.span).catch((error) => {
      tree().close(id, { error });
      throw error;
    });
  }

  handleToolEnd(output: unknown, id: string): void {
    tree().close(
      id,
      guarded(() => toolResultOf(output)),
    );
  }

  handleRetrieverStart(
    retriever: unknown,
    query: string,
    id: string,
    parentId?: string,
    _tags?: string[],
    metadata?: unknown,
    runName?: string,
  ): void {
    guarded(() =>
      this.#open(id, parentId, metadata, { kind: "retrieval", name: nameOf(retriever, runName), input: query }),
    );
  }

  handleRetrieverEnd(documents: unknown, id: string): void {
    tree().close(id, { output: objectsOf(documents) });
  }

  handleChainError(error: unknown, id: string): void {
    guarded(() => {
      const node = tree().get(id);
      const output = node?.partialOutput?.();
      const partial = output === undefined ? undefined : { output, attributes: { [ATTRIBUTE.partialOutput]: true } };
      tree().close(id, { ...partial, ...endingOf(error, node?.call.state.signal) });
    });
  }

  readonly handleLLMError = this.handleChainError;
  readonly handleToolError = this.handleChainError;
  readonly handleRetrieverError = this.handleChainError;

  #openModelCall(id: string, parentId: string | undefined, messages: Json, extra: unknown, metadata: unknown): void {
    const { invocation_params, options } = objectOf(extra);
    const { ls_provider, ls_model_name } = objectOf(metadata);
    const parameters: JsonObject = { model: ls_model_name ?? null, ...objectOf(invocation_params) };
    const input = recordedRequest({ ...parameters, messages });
    const start = modelSpanStart({ provider: firstText(ls_provider), model: firstText(input.model), input });
    const node = this.#open(id, parentId, metadata, start);
    if (!node?.span) return;
    const { state } = node.call;
    // `withStructuredOutput` may ask for its object as a call to a tool, which nothing runs.
    const isForObject = objectOf(options).ls_structured_output_format !== undefined;
    claimByContent(node.span).intercepts = (name) => isForObject || state.tools?.includes(name) || undefined;
    const signal: unknown = objectOf(options).signal;
    if (signal instanceof AbortSignal) state.signal = signal;
    node.partialOutput = () => (state.streamed.has(id) ? { content: state.streamed.get(id) } : undefined);
  }

  #open(id: string, parentId: string | undefined, metadata: unknown, span: SpanStart | undefined) {
    const run = () => {
      const given = Object.entries(objectOf(metadata)).filter(([key]) => !INTERNAL_METADATA.test(key));
      const { thread_id, session_id, user_id, ...rest } = Object.fromEntries(given);
      const own = { sessionId: (thread_id ?? session_id)?.toString(), userId: user_id?.toString(), metadata: rest };
      return { name: span?.name ?? "chain", options: this.#options, own };
    };
    return tree().open({ id, parentId, span, run });
  }
}
