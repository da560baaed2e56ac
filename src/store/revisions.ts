// A revision is a digest of each part of some settings. So a change conflicts only with a change to a part that it
// replaces, whichever server, command or config file made that one.
import { createHmac } from "node:crypto";
import { canonicalJson, type Json } from "../../core/model/index.js";
import { StoreInputError } from "./errors.js";

export class StaleRevisionError extends StoreInputError {
  override name = "StaleRevisionError";

  constructor(parts: string[]) {
    super(
      "conflict",
      `Someone else has changed ${parts.join(" and ")} since that revision was read. Nothing was saved: read it again, and make the change anew.`,
    );
  }
}

/** `salt` keeps a secret among the parts from being guessed by those who may read the revision. */
function digestsOf(parts: object, salt: string): [name: string, digest: string][] {
  const digestOf = (part: Json) => createHmac("sha256", salt).update(canonicalJson(part)).digest("hex").slice(0, 12);
  return Object.entries(parts)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, part]) => [name, digestOf(part)]);
}

export const revisionOf = (parts: object, salt = "") =>
  digestsOf(parts, salt)
    .map(([, digest]) => digest)
    .join(".");

/** Throws if one of the `replaced` parts is no longer as it was at `revision`. With no revision, the change wins. */
export function requireRevision(revision: string | undefined, parts: object, replaced: string[], salt = ""): void {
  if (revision === undefined) return;
  const read = revision.split(".");
  const changed = digestsOf(parts, salt).filter(([name, digest], at) => replaced.includes(name) && digest !== read[at]);
  if (changed.length > 0) throw new StaleRevisionError(changed.map(([name]) => name));
}
