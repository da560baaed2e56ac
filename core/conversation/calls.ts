import {
  ATTRIBUTE,
  addTo,
  canonicalJson,
  firstText,
  type Span,
  type Trace,
  type Usage,
  valueAt,
} from "../model/index.js";

/** One request to a model. A framework, its provider's client and a tracer may each have recorded it. */
export interface ModelCall {
  /** The span that holds most of the exchange. */
  span: Span;
  /** Every span that records this call and no other, innermost first. */
  spans: Span[];
  /** The model that answered, or else the one asked for. */
  model: string | undefined;
  provider: string | undefined;
  usage: Usage | null;
  isEmbedding: boolean;
}

export const isEmbedding = (span: Span) => span.attributes[ATTRIBUTE.operation] === "embeddings";

export function modelOf(span: Span): string | undefined {
  const answered = span.attributes[ATTRIBUTE.responseModel];
  return firstText(answered, span.model, span.kind === "llm_call" ? span.attributes.model : undefined);
}

/** The LLM spans directly inside each one that has any. A model call made by a tool or an agent is another call. */
function innerSpans(spans: Span[]): Map<Span, Span[]> {
  const inner = new Map<Span, Span[]>();
  const wrapperOf = new Map<string | null, Span | undefined>();
  for (const span of spans) {
    const wrapper = wrapperOf.get(span.parentId);
    if (span.kind === "custom") wrapperOf.set(span.id, wrapper);
    if (span.kind !== "llm_call") continue;
    if (wrapper && (isEmbedding(wrapper) || !isEmbedding(span))) addTo(inner, wrapper, span);
    wrapperOf.set(span.id, span);
  }
  return inner;
}

/** Each innermost LLM span with the wrappers that are its alone. One around a retry belongs to the try that worked. */
function nestedGroups(spans: Span[]): Span[][] {
  const inner = innerSpans(spans);
  const models = spans.filter(({ kind }) => kind === "llm_call");
  if (inner.size === 0) return models.map((span) => [span]);
  const groupOf = new Map<Span, Span[]>();
  const groups: Span[][] = [];
  for (const span of models.reverse()) {
    const inside = inner.get(span) ?? [];
    const candidates = inside.length > 1 ? inside.filter(({ status }) => status !== "error") : inside;
    const group = inside.length === 0 ? [] : candidates.length === 1 && groupOf.get(candidates[0] ?? span);
    if (!group) continue;
    if (group.length === 0) groups.push(group);
    group.push(span);
    groupOf.set(span, group);
  }
  return groups.reverse();
}

/** Test servers give every response one id, so an id alone does not prove that two spans are one call. */
function recordedTwice(a: Span, b: Span): boolean {
  const overlap = a.startTime < (b.endTime ?? 0) && b.startTime < (a.endTime ?? 0);
  const recorder = ({ name, attributes }: Span) => `${name}\n${attributes["otel.scope.name"]}`;
  const [mine, theirs] = [a.usage?.outputTokens, b.usage?.outputTokens];
  return overlap && recorder(a) !== recorder(b) && (mine ?? theirs) === (theirs ?? mine);
}

function firstAttribute(spans: Span[], key: string): string | undefined {
  for (const { attributes } of spans) {
    const value = attributes[key];
    if (typeof value === "string" && value !== "") return value;
  }
  return undefined;
}

/** Joins the groups of two tracers that saw one response without either being inside the other. */
function joinByResponse(groups: Span[][]): Span[][] {
  const latest = new Map<string, Span[]>();
  return groups.filter((group) => {
    const id = firstAttribute(group, ATTRIBUTE.responseId);
    if (id === undefined) return true;
    const earlier = latest.get(id);
    if (earlier?.[0] && group[0] && recordedTwice(earlier[0], group[0])) {
      for (const span of group) earlier.push(span);
      latest.delete(id);
      return false;
    }
    latest.set(id, group);
    return true;
  });
}

/** The innermost counts, and what outer spans add. A span that counts cached tokens knows the true input. */
function usageOf(spans: Span[]): Usage | null {
  const usages = spans.map(({ usage }) => usage).filter((usage) => usage != null);
  if (usages.length < 2) return usages[0] ?? null;
  const merged = usages.reduceRight<Usage>((all, usage) => Object.assign(all, usage), {});
  return { ...merged, ...usages.find((usage) => usage.cacheReadTokens || usage.cacheWriteTokens) };
}

function fullness({ input, output, attributes }: Span): number {
  const hasMessages = valueAt(input, "messages", 0) !== undefined;
  const isWhole = hasMessages && attributes[ATTRIBUTE.partialInput] !== true;
  return Number(isWhole) + Number(hasMessages) + Number(input !== null) + 2 * Number(output !== null);
}

/** The trace's model calls in order, each once. */
export function modelCallsOf({ spans: all }: Pick<Trace, "spans">): ModelCall[] {
  return joinByResponse(nestedGroups(all)).map((spans) => {
    const span = spans.reduce((best, other) => (fullness(other) > fullness(best) ? other : best));
    return {
      span,
      spans,
      model: spans.map(modelOf).find(Boolean),
      provider: firstAttribute(spans, ATTRIBUTE.provider),
      usage: usageOf(spans),
      isEmbedding: spans.some(isEmbedding),
    };
  });
}

function repeats(inner: Span, outer: Span): boolean {
  if (outer.name !== inner.name) return false;
  const [mine, theirs] = [inner, outer].map(({ attributes }) => attributes[ATTRIBUTE.toolCallId]);
  if (mine !== undefined && mine === theirs) return true;
  return inner.input === null || outer.input === null || canonicalJson(inner.input) === canonicalJson(outer.input);
}

const detail = ({ input, output, status }: Span) =>
  Number(input !== null) + Number(output !== null) + 2 * Number(status === "error");

/** The trace's tool calls in order, each once: a traced tool that a traced framework runs has two spans. */
export function toolCallsOf({ spans }: Pick<Trace, "spans">): Span[] {
  const calls: Span[] = [];
  const around = new Map<string | null, { span: Span; position: number; isRepeated: boolean } | undefined>();
  for (const span of spans) {
    const outer = around.get(span.parentId);
    // A request may lie between the two, as when a server runs the tool.
    if (span.kind === "custom") around.set(span.id, outer);
    if (span.kind !== "tool_call") continue;
    const isRepeat = outer !== undefined && !outer.isRepeated && repeats(span, outer.span);
    const position = isRepeat ? outer.position : calls.length;
    // A second span inside the same one is a retry, which is a call of its own.
    if (isRepeat) outer.isRepeated = true;
    if (detail(span) > detail(calls[position] ?? span) || !isRepeat) calls[position] = span;
    around.set(span.id, { span, position, isRepeated: false });
  }
  return calls;
}
