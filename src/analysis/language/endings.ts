// How a text reads when it was broken off.

const OPEN_COMMA = /\p{Ll},? \p{Ll}+,$|[\p{L}][，、]$/u;
const SIGN_OFF = /\n\p{Lu}\p{Ll}+(?: \p{Ll}+){1,3},$/u;
/** Sentences that end in a full stop, all but the last. In a short reply that is only a manner of writing. */
const UNFINISHED = /[\p{Ll}\d)]\. \p{Lu}[^\n.!?:]*(?: \p{Ll}+){3}$|。[^\n。！？：]{8,}\p{L}$/u;
const SHORT = 160;

const DANGLING_WORD = /\w,? (?:the|an|and|or|but|of|your|because|which|with|will|been)$/;
const ENGLISH_WORD = /\b(?:the|and|you|your|is|are|of|to|for|with|it|that|this|have|has)\b/i;
/** A line of prose that ends on a word, and not a heading, an item or a label. */
const OPEN_LINE = /(?:^|\n)\p{L}(?:[^\n ]* ){6}[^\n]*\p{L}$/u;

/** Undefined where only its last word could tell, and that is in a language which is not known. */
export function breaksOff(text: string): boolean | undefined {
  const end = text.slice(-40);
  if (!/[\p{L},，、]$/u.test(end.slice(-1))) return false;
  if (OPEN_COMMA.test(end)) return !SIGN_OFF.test(end);
  const last = text.slice(-200);
  if (text.length > SHORT && UNFINISHED.test(last)) return true;
  if (!ENGLISH_WORD.test(last) && OPEN_LINE.test(last)) return undefined;
  return DANGLING_WORD.test(end);
}
