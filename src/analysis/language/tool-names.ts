// What a tool's name says about its part in a run, and how names in the settings are matched.
import { ownName, toolKey } from "../../../core/conversation/index.js";
import { wordSet, wordsOfName } from "./text.js";
import { readTool } from "./tools.js";

const SEARCH_WORDS = wordSet("search retrieve retriever retrieval rag kb knowledge docs");
const ENDING_WORDS = wordSet("final finished done answer respond response output result handoff escalate human ask");
const ENDING_NAMES = /^(?:transferto|(?:stop|end|exit|finish|terminate)(?:task|turn|call|chat|conversation|session)?$)/;
const REPEATABLE = wordSet("toggle switch restart reboot move commit push install connect clear close git");

const hasWordOf = (words: Set<string>) => (name: string) => wordsOfName(name).some((word) => words.has(word));

export const isSearchTool = hasWordOf(SEARCH_WORDS);
/** Calling it twice is how it is used. */
export const isRepeatable = hasWordOf(REPEATABLE);
export const isFileTool = hasWordOf(wordSet("file"));
export const isTestTool = hasWordOf(wordSet("test tests"));

/** A tool by which an agent gives its answer, stops or hands over, so that nothing need follow it. */
export function isEndingTool(name: string): boolean {
  return ENDING_NAMES.test(toolKey(name)) || (readTool(name).effect !== "read" && hasWordOf(ENDING_WORDS)(name));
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
