import type { Reply } from "../../../core/conversation/index.js";
import { indexAfter } from "../../../core/model/index.js";
import { claimsIn } from "../language/claims.js";
import { type Sentence, sentencesOf } from "../language/text.js";
import { fact } from "./fact.js";

/** Of one reply. One that claims more than this is a listing. */
const MOST_CLAIMS = 30;

export const sentencesIn = fact((reply: Reply) => sentencesOf(reply.text));
export const claimsOf = fact((reply: Reply) => sentencesIn(reply).flatMap(claimsIn).slice(0, MOST_CLAIMS));

export function sentenceAt(reply: Reply, offset: number): Sentence {
  const sentences = sentencesIn(reply);
  return sentences[indexAfter(sentences, offset, ({ start }) => start) - 1] ?? { text: "", start: offset };
}
