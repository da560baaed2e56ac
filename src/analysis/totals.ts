import { isEmbedding, type ModelCall, modelCallsOf, modelOf, toolCallsOf } from "../../core/conversation/index.js";
import { sumOfKnown } from "../../core/dialects/index.js";
import { ATTRIBUTE, addTo, firstText, idsAbove, type Span, type Trace, type Usage } from "../../core/model/index.js";
import type { RunFigures } from "../formats/run-figures.js";
import { costOf, type Prices } from "./cost.js";

/** What one call used and cost. A trace's charges add up to its totals. */
interface Charge {
  spanId: string;
  model: string | null;
  usage: Usage | null;
  costUsd: number | null;
}

export interface Totals extends Omit<RunFigures, "latencyMs" | "spanCount" | "health"> {
  /** Some calls have no known cost or lack a count, so `costUsd` is a lower bound. */
  costIsPartial: boolean;
  charges: Charge[];
}

type Spender = Omit<ModelCall, "isEmbedding">;

export const tokensOf = (usage: Usage | null) => sumOfKnown([usage?.inputTokens, usage?.outputTokens]);
const hasCost = (usage: Usage | null) => usage?.costUsd !== undefined;

/** Spans that are no model call but report usage of their own, such as an agent whose calls were not recorded. */
function otherSpenders(spans: Span[], calls: ModelCall[]): Spender[] {
  const reporting = new Set(spans.filter(({ usage }) => usage));
  for (const call of calls) for (const span of call.spans) reporting.delete(span);
  if (reporting.size === 0) return [];
  const repeatsTokens = idsAbove(spans, (span) => tokensOf(span.usage) !== undefined && !isEmbedding(span));
  const repeatsUsage = idsAbove(spans, ({ usage }) => tokensOf(usage) !== undefined || hasCost(usage));
  const isOwn = ({ id, usage }: Span) =>
    tokensOf(usage) === undefined ? hasCost(usage) && !repeatsUsage.has(id) : !repeatsTokens.has(id);
  const repeatsCost = idsAbove(spans, ({ usage }) => hasCost(usage));
  return [...reporting].filter(isOwn).map((span) => ({
    span,
    spans: [span],
    model: modelOf(span),
    provider: firstText(span.attributes[ATTRIBUTE.provider]),
    // Where the calls below gave their costs, those stand, and this span adds only its tokens.
    usage: repeatsCost.has(span.id) ? { ...span.usage, costUsd: 0 } : span.usage,
  }));
}

/** For each span, the nearest span at or above it whose sender gave one cost for everything inside it. */
function payers(spans: Span[]): Map<string | null, Span | undefined> {
  const repeatsCost = idsAbove(spans, ({ usage }) => hasCost(usage));
  const payerOf = new Map<string | null, Span | undefined>();
  for (const span of spans) {
    payerOf.set(span.id, hasCost(span.usage) && !repeatsCost.has(span.id) ? span : payerOf.get(span.parentId));
  }
  return payerOf;
}

/** A cost that the sender gave for several calls together is shared among them by their tokens. */
function sharedCosts(spans: Span[], spenders: Spender[]): Map<Spender, number> {
  if (!spans.some(({ usage }) => hasCost(usage))) return new Map();
  const payerOf = payers(spans);
  const groups = new Map<Span, Spender[]>();
  for (const spender of spenders) {
    const payer = payerOf.get(spender.span.id);
    if (payer) addTo(groups, payer, spender);
  }
  const shares = new Map<Spender, number>();
  for (const [payer, group] of groups) {
    const tokens = sumOfKnown(group.map(({ usage }) => tokensOf(usage)));
    for (const spender of group) {
      const share = tokens ? (tokensOf(spender.usage) ?? 0) / tokens : 1 / group.length;
      shares.set(spender, (payer.usage?.costUsd ?? 0) * share);
    }
  }
  return shares;
}

/** Counts each call once, however many spans repeat it. Unknown stays null. */
export function totalsOf(trace: Pick<Trace, "spans">, prices?: Prices, calls = modelCallsOf(trace)): Totals {
  const { spans } = trace;
  const others = otherSpenders(spans, calls);
  const spenders: Spender[] = [...calls, ...others];
  const shares = sharedCosts(spans, spenders);
  const charges = spenders.map((spender): Charge => {
    const { span, model, provider, usage } = spender;
    const call = { model, requestedModel: span.model, provider, usage, time: span.startTime };
    return { spanId: span.id, model: model ?? null, usage, costUsd: shares.get(spender) ?? costOf(call, prices) };
  });

  const otherIds = new Set(others.map(({ span }) => span.id));
  const covered = new Set<string | null>();
  for (const { id, parentId } of spans) if (otherIds.has(parentId ?? "") || covered.has(parentId)) covered.add(id);
  // A call that failed or is still running has no bill to miss, nor has one that a span above it reports for.
  const isBilled = ({ span, usage }: Spender) =>
    usage !== null || (span.status !== "error" && span.status !== "running" && !covered.has(span.id));
  const lacksCount = (spender: Spender) => {
    const { usage, span } = spender;
    const hasOutput = usage?.outputTokens !== undefined || isEmbedding(span);
    return !shares.has(spender) && !hasCost(usage) && (usage?.inputTokens === undefined || !hasOutput);
  };
  const isUnderpriced = (spender: Spender, index: number) =>
    charges[index]?.costUsd === null ? isBilled(spender) : lacksCount(spender);
  const cost = sumOfKnown(charges.map(({ costUsd }) => costUsd));
  return {
    llmCalls: calls.filter((call) => !call.isEmbedding).length,
    toolCalls: toolCallsOf(trace).map(({ name }) => name),
    models: [...new Set(charges.map(({ model }) => model).filter((model) => model !== null))].sort(),
    inputTokens: sumOfKnown(charges.map(({ usage }) => usage?.inputTokens)) ?? null,
    outputTokens: sumOfKnown(charges.map(({ usage }) => usage?.outputTokens)) ?? null,
    // Rounded past any real price, so that 0.1 + 0.2 reads 0.3.
    costUsd: cost === undefined ? null : Number(cost.toPrecision(12)),
    costIsPartial: cost !== undefined && spenders.some(isUnderpriced),
    charges,
  };
}
