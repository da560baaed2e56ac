import { createRequire } from "node:module";
import type { calcPrice, Provider } from "@pydantic/genai-prices";
import { z } from "zod";
import { lazy, type Usage } from "../../core/model/index.js";

const rate = z.number().min(0);
const priceSchema = z.strictObject({
  input: rate,
  output: rate,
  cacheRead: rate.optional(),
  cacheWrite: rate.optional(),
});
type Price = z.infer<typeof priceSchema>;

/** A team's own prices by model name, in US dollars per million tokens. They win over the built-in table. */
export const pricesSchema = z.record(z.string().min(1), priceSchema);
export type Prices = z.infer<typeof pricesSchema>;

interface PricedCall {
  model: string | undefined;
  /** The name that was asked for, where another model answered: an alias or a deployment. */
  requestedModel?: string | undefined;
  provider?: string | undefined;
  usage: Usage | null;
  /** Epoch milliseconds: prices change. */
  time: number;
}

const LOCAL = /^(ollama|vllm|lm[-_ ]?studio|llama[-_.]?cpp)(?![a-z])/i;
const BEDROCK_ROUTE = /^(?:[a-z-]{2,6}\.)?(?:anthropic|amazon|meta|mistral|cohere|ai21|deepseek|openai|qwen|writer)\./;
const VERSION_SUFFIX = /[-@:](?:20\d\d-?\d\d-?\d\d|latest|v\d+(?::\d+)?)$/;
const MAX_MODEL_NAME = 300;
const MAX_REMEMBERED_MODELS = 1000;

/** A model's name, then what is left as its route (`openai/`, `us.anthropic.`), version and date are taken off. */
function spellingsOf(model: string): string[] {
  const full = model.trim().toLowerCase();
  const unrouted = full.slice(full.lastIndexOf("/") + 1).replace(/^(?!ft:)[a-z-]+:(?=[a-z]+-)/, "");
  const bare = unrouted.replace(BEDROCK_ROUTE, "");
  const unversioned = bare.replace(VERSION_SUFFIX, "");
  const afterRoute = full.slice(full.indexOf("/") + 1);
  return [...new Set([full, afterRoute, unrouted, bare, unversioned, unversioned.replace(VERSION_SUFFIX, "")])];
}

/** The table is a megabyte of code that runs without token counts never need. Nothing here lets it update itself. */
const table = lazy(() => createRequire(import.meta.url)("@pydantic/genai-prices") as { calcPrice: typeof calcPrice });

interface Listing {
  name: string;
  /** The provider with this model alone, so that pricing a call does not search the table again. */
  provider: Provider;
}

/** The provider field may name a framework or a gateway, so the model's own name is trusted when that finds nothing. */
function searchTable(model: string, provider: string | undefined): Listing | null {
  const route = /^([\w-]+)[/:]/.exec(model)?.[1];
  for (const name of spellingsOf(model)) {
    const host = BEDROCK_ROUTE.test(name) ? "aws" : "openai";
    for (const providerId of new Set([...[route, provider].filter(Boolean), undefined, host])) {
      const entry = table().calcPrice({}, name, { providerId });
      if (entry) return { name, provider: { ...entry.provider, models: [entry.model] } };
    }
  }
  return null;
}

const listings = new Map<string, Listing | null>();

function listingOf(model: string, provider: string | undefined): Listing | null {
  const key = `${model}\n${provider}`;
  if (listings.size >= MAX_REMEMBERED_MODELS) listings.clear();
  if (!listings.has(key)) listings.set(key, searchTable(model, provider));
  return listings.get(key) ?? null;
}

function countsOf({ inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 }: Usage) {
  const cached = cacheReadTokens + cacheWriteTokens;
  return {
    // More cached tokens than input tokens means that the sender counted them apart.
    input_tokens: cached > inputTokens ? inputTokens + cached : inputTokens,
    output_tokens: outputTokens,
    cache_read_tokens: cacheReadTokens,
    cache_write_tokens: cacheWriteTokens,
  };
}

function costAt({ input, output, cacheRead = input, cacheWrite = input }: Price, usage: Usage): number {
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens } = countsOf(usage);
  const uncached = input_tokens - cache_read_tokens - cache_write_tokens;
  const perMillion =
    uncached * input + cache_read_tokens * cacheRead + cache_write_tokens * cacheWrite + output_tokens * output;
  return perMillion / 1e6;
}

function ownPrice(models: string[], prices: Prices): Price | undefined {
  const byName = new Map(Object.entries(prices).map(([name, price]) => [name.toLowerCase(), price]));
  return models
    .flatMap(spellingsOf)
    .map((name) => byName.get(name))
    .find(Boolean);
}

/** In US dollars: the sender's figure, else by the team's prices, else by the table. Null when it cannot be known. */
export function costOf(
  { model, requestedModel, provider, usage, time }: PricedCall,
  prices: Prices = {},
): number | null {
  if (usage?.costUsd !== undefined) return usage.costUsd;
  if (usage === null || (usage.inputTokens ?? usage.outputTokens) === undefined) return null;
  const models = [...new Set([model, requestedModel])].flatMap((name) => name?.slice(0, MAX_MODEL_NAME) || []);
  const own = ownPrice(models, prices);
  if (own) return costAt(own, usage);
  if ([provider ?? "", ...models].some((name) => LOCAL.test(name))) return 0;
  for (const candidate of models) {
    const listing = listingOf(candidate, provider?.slice(0, MAX_MODEL_NAME));
    if (!listing) continue;
    const options = { provider: listing.provider, timestamp: new Date(time) };
    return table().calcPrice(countsOf(usage), listing.name, options)?.total_price ?? null;
  }
  return null;
}
