import { ATTRIBUTE, firstText } from "../../../core/model/index.js";
import { flush } from "../export/flush.js";
import { addContextSource, currentContext } from "../tracing/context.js";
import type { RecordingSpan } from "../tracing/recording-span.js";
import { beforeReplay } from "../tracing/replay-preparation.js";
import { holdFlush, singleton } from "../tracing/state.js";
import { type Claim, claimInside } from "./claims.js";
import { interceptFetch } from "./fetch.js";
import { objectOf, objectsOf } from "./fields.js";
import { type AgentsContext, type AgentsSpan, type AgentsTrace, agentsContext } from "./frameworks/agents-context.js";
import { denialOf, endingOf, errorOf, startOf } from "./frameworks/agents-spans.js";
import { interceptAgentsTools } from "./frameworks/agents-tools.js";
import { Turn } from "./frameworks/agents-turn.js";
import { type FrameworkArguments, type FrameworkOptions, optionsOf } from "./frameworks/options.js";
import { SpanTree } from "./frameworks/span-tree.js";
import { isIntercepting } from "./frameworks/tool-call.js";
import { guarded } from "./guarded.js";

export type { FrameworkOptions };

interface WorkflowState {
  /** The model's latest reply under each parent, for the handoff that may follow it. */
  replies: Map<string | null, RecordingSpan>;
  claims: Map<string, Claim>;
  /** For each agent's step: its latest. */
  turns: Map<string | null, Turn>;
  /** It goes on from a saved state, so the SDK reports neither its start nor its end. */
  isResumed?: true;
  /** What was asked first, and answered last. */
  input?: unknown;
  output?: unknown;
  /** That of the last top-level span. */
  error?: unknown;
}

const tree = () =>
  SpanTree.of<WorkflowState>("openai-agents", () => ({ replies: new Map(), claims: new Map(), turns: new Map() }));
const shared = () =>
  singleton("openai-agents", () => ({
    /** Spans that have started and are opened a moment later, when the SDK has filled in their arguments. */
    waiting: new Map<string, () => void>(),
    workflows: new Map<string, AgentsContext>(),
  }));

const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

/** The id, once its span is open. */
function opened(id: string | null | undefined): string | undefined {
  const open = id ? shared().waiting.get(id) : undefined;
  if (id && shared().waiting.delete(id)) open?.();
  return id ?? undefined;
}

function startWorkflow({ traceId, name, groupId, metadata }: AgentsTrace, options: FrameworkOptions) {
  endFailedWorkflows();
  const run = () => ({ name, options, own: { sessionId: groupId ?? undefined, metadata } });
  return tree().open({ id: traceId, parentId: undefined, span: undefined, run });
}

function resumeWorkflow(traceId: string, options: FrameworkOptions) {
  const trace = agentsContext()?.trace;
  const workflow = trace?.traceId === traceId ? startWorkflow(trace, options) : undefined;
  if (workflow) workflow.call.state.isResumed = true;
  return workflow;
}

/** An agent that hands off ends just before the next one starts. */
function endResumedWorkflow(traceId: string, lastEnded: unknown): void {
  const workflow = tree().get(traceId);
  const end = () => {
    if (tree().get(traceId) === workflow && workflow?.call.open.size === 1) endWorkflow(traceId, false);
  };
  if (lastEnded === "task") endWorkflow(traceId, false);
  else if (lastEnded === "agent") holdFlush(nextTurn().then(() => guarded(end)));
}

function endWorkflow(traceId: string, threw: boolean): void {
  const { call } = tree().get(traceId) ?? {};
  shared().workflows.delete(traceId);
  if (!call) return;
  const { input, output, error } = call.state;
  if (call.run && input !== undefined) call.run.trace.input = input;
  tree().close(traceId, { output, error: threw ? (error ?? "The workflow threw an error.") : error });
}

/** The SDK does not report the end of a workflow that throws. */
function endFailedWorkflows(): void {
  for (const [traceId, { active }] of shared().workflows) if (!active) guarded(() => endWorkflow(traceId, true));
}

function startSpan({ traceId, spanId, parentId, spanData }: AgentsSpan, options: FrameworkOptions): void {
  if (isIntercepting()) interceptAgentsTools();
  const workflow = tree().get(traceId) ?? resumeWorkflow(traceId, options);
  if (!workflow || tree().get(spanId)) return;
  const ambient = currentContext();
  const startTime = workflow.context.recorder?.clock.now();
  shared().waiting.set(spanId, () => {
    const start = startOf(objectOf(spanData));
    const parent = tree().get(opened(parentId)) ? (parentId ?? traceId) : traceId;
    const { span } =
      tree().open({ id: spanId, parentId: parent, span: start && { ...start, startTime }, ambient }) ?? {};
    if (span?.kind === "llm_call") workflow.call.state.claims.set(spanId, claimInside(span));
  });
  queueMicrotask(() => guarded(() => opened(spanId)));
}

/** The SDK names the agents of a handoff, but not the model's call that asked for it. */
function nameHandoff(span: RecordingSpan, reply: RecordingSpan | undefined, agent: unknown): void {
  const letters = (name: unknown) =>
    String(name)
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "");
  const calls = objectsOf(objectOf(reply?.output).toolCalls);
  const call =
    calls.find(({ name }) => letters(name).endsWith(letters(agent))) ?? (calls.length === 1 ? calls[0] : undefined);
  span.name = firstText(call?.name) ?? `transfer_to_${agent}`;
  span.input = call?.arguments ?? {};
  span.metadata = { [ATTRIBUTE.toolCallId]: call?.id };
}

/** Gives an agent that has ended well its pause, or the answer that its tools gave. */
function endAgent(spanId: string, span: RecordingSpan, state: WorkflowState): void {
  const { unrun = [], answer } = state.turns.get(span.id) ?? {};
  if (unrun.length > 0) tree().awaitApproval(spanId, unrun);
  if (answer !== undefined) state.output = span.output = answer;
}

function followTurn(span: RecordingSpan, type: unknown, { turns }: WorkflowState): void {
  if (span.kind === "llm_call") turns.set(span.parentId, new Turn(span.output));
  if (type === "function") turns.get(span.parentId)?.ran(span.name, span.output);
  if (type === "handoff") turns.delete(span.parentId);
  turns.delete(span.id);
}

function endSpan({ spanId, parentId, spanData, error: given }: AgentsSpan): void {
  const node = tree().get(opened(spanId));
  if (!node) return;
  const { span, call } = node;
  const { state } = call;
  const data = objectOf(spanData);
  // With no input, the app has told the SDK to record no payloads.
  const error = (given && data.input && span?.thrown) || errorOf(given);
  const ending = span && endingOf(span, data, state.claims.get(spanId)?.sent);
  if (span && data.type === "handoff") nameHandoff(span, state.replies.get(parentId), data.to_agent);
  if (span && !error && data.type === "agent") endAgent(spanId, span, state);
  tree().close(spanId, denialOf(given) ?? { ...ending, error });
  if (span) followTurn(span, data.type, state);
  state.claims.delete(spanId);
  state.replies.delete(spanId);

  if (span?.kind === "llm_call") {
    state.replies.set(parentId, span);
    state.input ??= objectsOf(objectOf(span.input).messages).findLast(({ role }) => role === "user")?.content;
    state.output = objectOf(span.output).content;
  }
  if (parentId) return;
  state.error = error;
  if (error) holdFlush(nextTurn().then(endFailedWorkflows));
}

beforeReplay("openai-agents", () => {
  interceptFetch();
  interceptAgentsTools();
});

/** Pass it to `setTraceProcessors` or `addTraceProcessor`. It joins the run that is open, or starts one a workflow. */
export class TellwatchTraceProcessor {
  readonly #options: FrameworkOptions;

  constructor(...settings: FrameworkArguments) {
    this.#options = optionsOf(settings);
    addContextSource("openai-agents", () => {
      const context = agentsContext();
      if (!context?.active) return undefined;
      return tree().placeOf(opened(context.span?.spanId)) ?? tree().placeOf(context.trace?.traceId);
    });
  }

  async onTraceStart(trace: AgentsTrace): Promise<void> {
    guarded(() => {
      const { traceId } = trace;
      startWorkflow(trace, this.#options);
      const context = agentsContext();
      if (context?.trace?.traceId === traceId) shared().workflows.set(traceId, context);
    });
  }

  async onTraceEnd({ traceId }: AgentsTrace): Promise<void> {
    guarded(() => endWorkflow(traceId, false));
  }

  async onSpanStart(span: AgentsSpan): Promise<void> {
    guarded(() => startSpan(span, this.#options));
  }

  async onSpanEnd(span: AgentsSpan): Promise<void> {
    guarded(() => {
      endSpan(span);
      const isOutermost = !span.parentId && tree().get(span.traceId)?.call.state.isResumed;
      if (isOutermost) endResumedWorkflow(span.traceId, objectOf(span.spanData).type);
    });
  }

  async forceFlush(): Promise<void> {
    endFailedWorkflows();
    await flush();
  }

  shutdown(): Promise<void> {
    return this.forceFlush();
  }
}
