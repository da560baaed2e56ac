import { readUsage } from "../../../core/dialects/index.js";
import { definedFields, type Usage, valueAt } from "../../../core/model/index.js";
import { payloadsOf } from "./content.js";
import { firstOfEach, type Reading } from "./source.js";

const cachedIn = ({ cacheReadTokens = 0, cacheWriteTokens = 0 }: Usage) => cacheReadTokens + cacheWriteTokens;

/** Cached tokens belong inside the input count and reasoning inside the output's. Some senders keep them apart. */
function inclusive(usage: Usage, { countsCacheApart, totalTokens }: Reading): Usage {
  const { inputTokens = 0, outputTokens = 0, reasoningTokens = 0 } = usage;
  const cached = cachedIn(usage);
  const uncounted = (totalTokens ?? 0) - inputTokens - outputTokens;
  if (cached > 0 && (countsCacheApart || cached > inputTokens || uncounted === cached)) {
    return { ...usage, inputTokens: inputTokens + cached };
  }
  return reasoningTokens > 0 && uncounted === reasoningTokens
    ? { ...usage, outputTokens: outputTokens + reasoningTokens }
    : usage;
}

/** The counts inside the provider's response, where the span holds that whole. */
function usageInReply(readings: Reading[]): Usage | undefined {
  return payloadsOf(readings, "reply", "output")
    .flatMap(({ value }) => ["usage", "usage_metadata", "usageMetadata"].map((key) => valueAt(value, key)))
    .map((counts) => counts && readUsage(counts))
    .find((usage): usage is Usage => Boolean(usage));
}

/** The attributes' counts, completed from the response: instrumentations often drop the cache, or everything. */
export function usageOf(readings: Reading[], reading: Reading): Usage | null {
  const stated = inclusive(firstOfEach(readings.map(({ usage }) => usage)), reading);
  const replied = reading.kind === "llm_call" ? usageInReply(readings) : undefined;
  const knowsCache = replied && cachedIn(replied) > 0 && cachedIn(stated) === 0;
  const { inputTokens, cacheReadTokens, cacheWriteTokens } = knowsCache ? replied : stated;
  const usage = definedFields(firstOfEach([{ inputTokens, cacheReadTokens, cacheWriteTokens }, stated, replied]));
  return Object.keys(usage).length > 0 ? usage : null;
}
