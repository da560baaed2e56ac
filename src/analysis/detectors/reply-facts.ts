import type { Reply } from "../../../core/conversation/index.js";
import { indexAfter } from "../../../core/model/index.js";
import { isPlain, readProse } from "../language/prose.js";
import type { Sentence } from "../language/text.js";
import { fact } from "./fact.js";

export const proseOf = fact(({ text, step }: Reply) =>
  readProse(text, step?.request?.messages.findLast(({ role }) => role === "user")?.content ?? ""),
);
export const sentencesIn = (reply: Reply) => proseOf(reply).sentences;

export function sentenceAt(reply: Reply, offset: number): Sentence {
  const sentences = sentencesIn(reply);
  return sentences[indexAfter(sentences, offset, ({ start }) => start) - 1] ?? { text: "", start: offset };
}

export const UNKNOWN_LANGUAGE = { unchecked: "a reply is in a language that it does not know" };

export const admitsTrouble = (reply: Reply) => proseOf(reply).admissions().some(isPlain);
