// A guard's refusal is also known by its words, which are all that is left of it in a history or a transcript.
import { ATTRIBUTE, asText, firstText, type Json, type Span, valueAt } from "../model/index.js";
import { toolKey } from "./tool-key.js";

const OPENING = "Blocked by policy: ";
const NOTICE = /Blocked by policy: (.+?) was not run\.(?:.*? the rule \\?"(.+?)\\?"(?:\.| could not))?/;
/** Frameworks put a few words of their own before an error. */
const MOST_BEFORE = 200;
const MOST_READ = 2000;

/** How a guard's refusal begins. */
export const preventionNotice = (tool: string) => `${OPENING}${tool} was not run.`;

export interface Prevention {
  /** Null where the guard named none, as when it had no rules to go by. */
  rule: string | null;
}

/** `told` is a call's error or result. A tool that only repeats its arguments has run. */
export function preventionIn(told: Json | undefined, name: string, args: Json): Prevention | undefined {
  const text = firstText(told, valueAt(told, "error"), valueAt(told, "message"));
  const at = text?.slice(0, MOST_BEFORE).indexOf(OPENING) ?? -1;
  if (text === undefined || at < 0) return undefined;
  const [, tool, rule = null] = NOTICE.exec(text.slice(at, MOST_READ)) ?? [];
  return tool && toolKey(tool) === toolKey(name) && !asText(args).includes(OPENING) ? { rule } : undefined;
}

/** Set if a guard kept this span's tool from running. */
export function preventionOf({ kind, name, input, output, error, attributes }: Span): Prevention | undefined {
  if (kind !== "tool_call") return undefined;
  const marked = attributes[ATTRIBUTE.preventedBy];
  if (marked === undefined) return preventionIn(error?.message ?? output, name, input);
  return { rule: typeof marked === "string" ? marked : null };
}
