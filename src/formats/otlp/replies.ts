// Apart from the decoder, so that a server's HTTP thread can refuse a request without loading that.
import type { JsonObject } from "../../../core/model/index.js";
import type { Rejection } from "../fragment.js";
import { encodeProtobuf } from "./protobuf.js";

export type OtlpEncoding = "json" | "protobuf";

export const OTLP_CONTENT_TYPES = { json: "application/json", protobuf: "application/x-protobuf" } as const;

const MAX_REASONS = 5;

/** Undefined for a content type that OTLP does not use. */
export function otlpEncodingOf(contentType: string | null | undefined): OtlpEncoding | undefined {
  const mediaType = contentType?.split(";")[0]?.trim().toLowerCase();
  return (["json", "protobuf"] as const).find((encoding) => OTLP_CONTENT_TYPES[encoding] === mediaType);
}

function encode(encoding: OtlpEncoding, type: "Response" | "Status", message: JsonObject): Uint8Array {
  return encoding === "json" ? Buffer.from(JSON.stringify(message)) : encodeProtobuf(type, message);
}

/** The body of a 200. Each rejection stands for one span, unless it says how many. */
export function encodeOtlpResponse(encoding: OtlpEncoding, rejected: (Rejection & { spans?: number })[]): Uint8Array {
  if (rejected.length === 0) return encode(encoding, "Response", {});
  const reasons = rejected.slice(0, MAX_REASONS).map(({ where, reason }) => `${where}: ${reason}`);
  if (rejected.length > MAX_REASONS) reasons.push(`and ${rejected.length - MAX_REASONS} more`);
  const rejectedSpans = String(rejected.reduce((sum, { spans = 1 }) => sum + spans, 0));
  return encode(encoding, "Response", { partialSuccess: { rejectedSpans, errorMessage: reasons.join("; ") } });
}

/** The body of any other answer. */
export function encodeOtlpStatus(encoding: OtlpEncoding, message: string): Uint8Array {
  return encode(encoding, "Status", { message });
}
