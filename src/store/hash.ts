// Stored data holds these hashes, so they must never change. They are quick, and not meant to resist an adversary.

export const LOW_SEED = 0x811c9dc5 | 0;
export const HIGH_SEED = 0x2545f491;

export const mixLow = (state: number, code: number) => Math.imul(state ^ code, 0x01000193);
export const mixHigh = (state: number, code: number) => Math.imul((state ^ (state >>> 15)) + code, 0x2c1b3c6d);

/** Joins the two states into 48 bits. */
export const finishHash = (low: number, high: number) =>
  (Math.imul(high ^ (high >>> 16), 0x45d9f3b) >>> 16) * 2 ** 32 + (low >>> 0);

export function hashOf(text: string): number {
  let low = LOW_SEED;
  let high = HIGH_SEED;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    low = mixLow(low, code);
    high = mixHigh(high, code);
  }
  return finishHash(low, high);
}

export const LONGEST_NAME = 256;

/** A name that fits in a database index. Long names that differ stay different, and shortening twice changes nothing. */
export function shortName(name: string): string {
  const fitting =
    name.length <= LONGEST_NAME ? name : `${name.slice(0, LONGEST_NAME - 16)}…${hashOf(name).toString(16)}`;
  return fitting.toWellFormed();
}

export const isTraceId = (id: string) => id.length > 0 && id.length <= LONGEST_NAME;
export const TRACE_ID_RULE = `a trace id must have 1 to ${LONGEST_NAME} characters`;
