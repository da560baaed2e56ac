import { ownName, toolKey } from "../../../core/conversation/index.js";
import { cached, cachedByName } from "../../../core/model/index.js";
import { ACTION_BY_VERB, GENERAL_VERBS } from "./actions.js";
import { wordSet, wordsOfName } from "./text.js";

/** `unknown` is a tool, such as a shell, that may do anything. */
export type Effect = "read" | "write" | "unknown";

const READ_VERBS = wordSet(
  "get list search find look lookup read fetch check retrieve view show describe inspect count calculate calc compute " +
    "think verify validate is has can browse visit grep glob ls cat load track poll estimate quote preview compare " +
    "convert translate summarize summarise analyze analyse scrape crawl recall authenticate identify lint diagnose",
);
/** In a name with no verb of reading, these still say that the tool only reports: `order_status`. */
const READ_NOUNS = wordSet(
  "status details info information history balance weather forecast price prices calculator retriever retrieval " +
    "docs documentation knowledge kb faq policy availability time inventory",
);
/** These are nouns as often as verbs, so they count as verbs only at the start of a name that has no other. */
const ALSO_NOUNS = wordSet(
  "order file message email post credit release store return exchange book schedule issue process block lock mark",
);
const SEARCH_WORDS = wordSet("search retrieve retriever retrieval rag kb knowledge docs");
const ENDING_WORDS = wordSet("final finished done answer respond response output result handoff escalate human ask");
const ENDING_NAMES = /^(?:transferto|(?:stop|end|exit|finish|terminate)(?:task|turn|call|chat|conversation|session)?$)/;
/** With one of these, a query may be any statement. */
const STATEMENT_WORDS = wordSet("sql db database run execute");

/** What a tool's name says that it does. */
export const effectOf = cachedByName((name): Effect => {
  const parts = wordsOfName(name);
  const [first = ""] = wordsOfName(ownName(name));
  if (/^check(?:in|out)$/.test(toolKey(name)) || first === "mark") return "write";
  const verb = parts.find(
    (word) => READ_VERBS.has(word) || word === "query" || (isWriteVerb(word) && !ALSO_NOUNS.has(word)),
  );
  if (verb !== undefined) return effectOfVerb(verb, parts);
  if (parts.some((word) => READ_NOUNS.has(word))) return "read";
  return isWriteVerb(first) ? "write" : "unknown";
});

/** The same, unless the `tools` setting says otherwise. */
export const effectsBy = ({ read, write }: Record<"read" | "write", string[]>) =>
  cached((tool: string): Effect => {
    if (write.some((pattern) => matchesTool(pattern, tool))) return "write";
    return read.some((pattern) => matchesTool(pattern, tool)) ? "read" : effectOf(tool);
  });

function effectOfVerb(verb: string, parts: readonly string[]): Effect {
  if (verb === "query") return parts.some((word) => STATEMENT_WORDS.has(word)) ? "unknown" : "read";
  if (READ_VERBS.has(verb)) return parts.includes("and") || parts.includes("or") ? "unknown" : "read";
  return READ_NOUNS.has(parts.at(-1) ?? "") && isNounPhrase(parts) ? "read" : "write";
}

const isWriteVerb = (word: string) => ACTION_BY_VERB.has(word) || GENERAL_VERBS.includes(word);

/** `refund_policy` reports on refunds, while `update_status` changes a status. */
const isNounPhrase = ([first = ""]: readonly string[]) =>
  ["refund", "transfer", "charge", "deploy", "purchase", "commit"].includes(first);

export function isSearchTool(name: string): boolean {
  return wordsOfName(name).some((word) => SEARCH_WORDS.has(word));
}

/** A tool by which an agent gives its answer, stops or hands over, so that nothing need follow it. */
export function isEndingTool(name: string): boolean {
  if (ENDING_NAMES.test(toolKey(name))) return true;
  return effectOf(name) !== "read" && wordsOfName(name).some((word) => ENDING_WORDS.has(word));
}

/** Whether a tool's name fits a name from the settings, in which `*` stands for anything. */
export function matchesTool(pattern: string, name: string): boolean {
  if (!pattern.includes("*"))
    return toolKey(pattern) === toolKey(name) && (name.endsWith(pattern) || !/__|[.:/]/.test(pattern));
  return fits(pattern, name) || (ownName(pattern) === pattern && fits(snakeCase(pattern), snakeCase(ownName(name))));
}

const snakeCase = (name: string) => name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, "_").toLowerCase();

function fits(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop() ?? "";
  let at = first.length;
  for (const part of parts) {
    at = name.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && at <= name.length - last.length;
}
