import type { StoredSummary } from "../../../src/store/types.js";

/** Input and output together. Null where neither is known. */
export const tokensOf = ({ inputTokens, outputTokens }: Pick<StoredSummary, "inputTokens" | "outputTokens">) =>
  inputTokens === null && outputTokens === null ? null : (inputTokens ?? 0) + (outputTokens ?? 0);
