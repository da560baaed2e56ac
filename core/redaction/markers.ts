import { CUT_PREFIX, MASK_PREFIX } from "../model/index.js";

/** What `PatternRedactor` puts in place of a secret. */
export const REDACTED = `${MASK_PREFIX}]`;

/** Where findings overlap, the one that comes first here names the whole. */
export const MASK_TYPES = [
  "private_key",
  "api_key",
  "password",
  "token",
  "secret",
  "cvv",
  "card_number",
  "iban",
  "ssn",
  "email",
  "ip_address",
  "phone",
] as const;
export type MaskType = (typeof MASK_TYPES)[number];

export interface Range {
  start: number;
  end: number;
}

export interface Marker extends Range {
  type?: string;
  fingerprint?: string;
}

// Only known types, so that text dressed up as a marker shields nothing.
const MARKER_SOURCE = String.raw`\[REDACTED(?::(${MASK_TYPES.join("|")})(?::fp=([0-9a-f]{12})|:id=[0-9a-f]{12})?)?\]`;
export const MARKERS = new RegExp(MARKER_SOURCE, "g");
const WHOLE_MARKER = new RegExp(`^${MARKER_SOURCE}$`);

export function marker(type: MaskType, detail?: string): string {
  return `${MASK_PREFIX}:${type}${detail ? `:${detail}` : ""}]`;
}

export function isMarker(value: unknown): boolean {
  return typeof value === "string" && WHOLE_MARKER.test(value);
}

/** The masked values in `text`, in order. Two are known to be equal only if their fingerprints are. */
export function findMarkers(text: string): Marker[] {
  if (!text.includes(MASK_PREFIX)) return [];
  return Array.from(text.matchAll(MARKERS), ({ 0: whole, 1: type, 2: fingerprint, index }) => ({
    start: index,
    end: index + whole.length,
    ...(type && { type }),
    ...(fingerprint && { fingerprint }),
  }));
}

export type Markers = (type: MaskType, value: string) => string;

/** Part of the text was cut, or masked with no fingerprint, so it cannot be called equal to anything. */
export function isHidden(text: string): boolean {
  if (text.includes(CUT_PREFIX)) return true;
  return text.includes(MASK_PREFIX) && findMarkers(text).some((marker) => marker.fingerprint === undefined);
}
