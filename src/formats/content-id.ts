import { createHash } from "node:crypto";
import { canonicalJson, type Json } from "../../core/model/index.js";

/** An id, of a W3C trace id's size, for something that came without one: the same content always gets the same id. */
export function contentId(content: Json): string {
  return createHash("sha256").update(canonicalJson(content)).digest("hex").slice(0, 32);
}
