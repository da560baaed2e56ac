import { definedFields, type Json, type Usage, valueAt } from "../model/index.js";

const paths = (...names: string[]) => names.map((name) => name.split("."));

const PATHS = {
  input: paths(
    "prompt_tokens",
    "input_tokens",
    "inputTokens",
    "inputTokens.total",
    "promptTokens",
    "promptTokenCount",
    "prompt_token_count",
  ),
  output: paths("completion_tokens", "output_tokens", "outputTokens", "outputTokens.total", "completionTokens"),
  cacheRead: paths(
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "input_token_details.cache_read",
    "inputTokenDetails.cacheReadTokens",
    "inputTokens.cacheRead",
    "cachedInputTokens",
    "prompt_cache_hit_tokens",
    "cached_prompt_tokens",
    "cachedContentTokenCount",
    "cachedContentTokens",
    "cached_content_token_count",
    "cacheReadTokens",
  ),
  cacheWrite: paths(
    "prompt_tokens_details.cache_write_tokens",
    "input_tokens_details.cache_write_tokens",
    "input_token_details.cache_creation",
    "inputTokenDetails.cacheWriteTokens",
    "inputTokens.cacheWrite",
    "cacheWriteTokens",
  ),
  reasoning: paths(
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "output_tokens_details.thinking_tokens",
    "output_token_details.reasoning",
    "outputTokenDetails.reasoningTokens",
    "outputTokens.reasoning",
    "reasoningTokens",
  ),
  cost: paths("costUsd", "cost_usd", "cost"),
  // Anthropic and Bedrock count the cache beside the input, and Gemini its thoughts beside the output.
  cacheReadBeside: paths("cache_read_input_tokens", "cacheReadInputTokens"),
  cacheWriteBeside: paths("cache_creation_input_tokens", "cacheWriteInputTokens"),
  visibleOutput: paths("candidatesTokenCount", "candidates_token_count"),
  thoughts: paths("thoughtsTokenCount", "thoughts_token_count"),
};

/** A count or an amount, also where a store has turned it into a string. */
export function amountOf(value: Json | undefined): number | undefined {
  const amount = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof amount === "number" && amount >= 0 && amount <= Number.MAX_SAFE_INTEGER ? amount : undefined;
}

/** The sum of those that are known; unknown when none is. */
export function sumOfKnown(amounts: (number | null | undefined)[]): number | undefined {
  const known = amounts.filter((amount) => typeof amount === "number");
  return known.length > 0 ? known.reduce((sum, amount) => sum + amount, 0) : undefined;
}

/** The counts in any provider's usage object; undefined when it has none. */
export function readUsage(value: Json | undefined): Usage | undefined {
  const read = (field: keyof typeof PATHS) =>
    PATHS[field].map((path) => amountOf(valueAt(value, ...path))).find((amount) => amount !== undefined);
  const [readBeside, writeBeside] = [read("cacheReadBeside"), read("cacheWriteBeside")];
  // A gateway that answers in OpenAI's shape has already added them up.
  const isTotal = valueAt(value, "prompt_tokens") !== undefined;
  const usage = definedFields({
    inputTokens: isTotal ? read("input") : sumOfKnown([read("input"), readBeside, writeBeside]),
    outputTokens: read("output") ?? sumOfKnown([read("visibleOutput"), read("thoughts")]),
    cacheReadTokens: read("cacheRead") ?? readBeside,
    cacheWriteTokens: read("cacheWrite") ?? writeBeside,
    reasoningTokens: read("reasoning") ?? read("thoughts"),
    costUsd: read("cost"),
  });
  return Object.keys(usage).length > 0 ? usage : undefined;
}
