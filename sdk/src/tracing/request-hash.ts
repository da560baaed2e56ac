import type { Hash } from "node:crypto";
import { canonicalJson, isJsonObject, type Json } from "../../../core/model/index.js";

export const REQUEST_HASH = "request_hash";

// Loaded on first use, so that importing the SDK does not pay for it.
const sha256 = () => process.getBuiltinModule("node:crypto").createHash("sha256");

/** The SHA-256 of the request as compact JSON with sorted keys. */
export function hashRequest(request: Json): string {
  return new RequestHasher().hash(request);
}

/** Hashes the requests of a conversation in turn, reading each message once. They must not change meanwhile. */
export class RequestHasher {
  /** The state after the last request's messages, which the next request usually starts with. */
  #last: { opening: string; messages: Json[]; state: Hash } | undefined;

  hash(request: Json): string {
    if (!isJsonObject(request) || !Array.isArray(request.messages)) {
      return sha256().update(canonicalJson(request)).digest("hex");
    }
    let opening = "{";
    let closing = "]";
    for (const key of Object.keys(request).sort()) {
      if (key === "messages" || request[key] === undefined) continue;
      const member = `${JSON.stringify(key)}:${canonicalJson(request[key])}`;
      if (key < "messages") opening += `${member},`;
      else closing += `,${member}`;
    }
    return this.#after(`${opening}"messages":[`, request.messages).copy().update(`${closing}}`).digest("hex");
  }

  #after(opening: string, messages: Json[]): Hash {
    const last = this.#last;
    const continues = last?.opening === opening && last.messages.every((message, index) => message === messages[index]);
    let added = continues ? "" : opening;
    for (let index = continues ? last.messages.length : 0; index < messages.length; index++) {
      added += (index > 0 ? "," : "") + canonicalJson(messages[index] ?? null);
    }
    const state = (continues ? last.state : sha256()).update(added);
    this.#last = { opening, messages, state };
    return state;
  }
}
