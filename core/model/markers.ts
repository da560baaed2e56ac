/** The start of every marker that stands for a masked value: `[REDACTED]`, `[REDACTED:email]`, `[REDACTED:email:fp=…]`. */
export const MASK_PREFIX = "[REDACTED";

/** The start of the marker that stands where part of an oversized value was left out. */
export const CUT_PREFIX = "[TRUNCATED";

/** `size` is that of the whole value, or of the part left out of a list: `cutMarker("120000 characters")`. */
export function cutMarker(size: string): string {
  return `${CUT_PREFIX}: ${size}]`;
}
