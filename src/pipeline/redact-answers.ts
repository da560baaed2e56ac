import { LRUCache } from "lru-cache";
import { type ListPiece, openItem, piecesOf, type SharedValues } from "../../core/history/index.js";
import type { Json } from "../../core/model/index.js";
import { askedFor, type Hearsay, isFromUser, textOf } from "../../core/redaction/index.js";
import type { PackedFragment } from "../formats/fragment.js";

const MOST_TABLES = 2000;
const MOST_QUESTIONS = 100;
const QUESTION_LENGTH = 400;

/** The number of a list's last item, or of the list that it ends with where that is out of reach. */
function lastOf(piece: ListPiece, shared: SharedValues): number {
  if (typeof piece === "number") return piece;
  let [list, position] = [piece[0], piece[1] + piece[2] - 1];
  for (let depth = 0; depth < 100; depth++) {
    const holder = piecesOf(shared[list])?.find((each) => {
      const length = typeof each === "number" ? 1 : each[2];
      if (position < length) return true;
      position -= length;
      return false;
    });
    if (holder === undefined) break;
    if (typeof holder === "number") return holder;
    [list, position] = [holder[0], holder[1] + position];
  }
  return list;
}

/**
 * Finds the answers to questions such as "What is your password?" in packed histories, where each list holds only the
 * messages that it adds. The question may have come with an earlier fragment.
 */
export function createAnswerFinder(): (fragment: PackedFragment, hearsay: Hearsay) => void {
  const tables = new LRUCache<string, Map<number, string>>({ max: MOST_TABLES });

  return ({ traceId, shared, table }, hearsay) => {
    const questions = (table && tables.get(table.id)) ?? new Map<number, string>();
    const lookUp = (index: number) => shared[index] ?? questions.get(index) ?? null;
    const open = (piece: ListPiece): Json => openItem(lookUp(lastOf(piece, shared)), lookUp);

    function readList(pieces: ListPiece[]): void {
      for (const [at, piece] of pieces.entries()) {
        if (at === 0 || typeof piece !== "number" || !isFromUser(shared[piece])) continue;
        const before = open(pieces[at - 1] as ListPiece);
        if (!isFromUser(before)) hearsay.learn(traceId, (answers) => answers.hear(before, open(piece)));
      }
    }

    /** A list stands for its last item. */
    function keepIfQuestion(index: number, last: ListPiece | undefined): void {
      const text =
        last === undefined
          ? questions.size < MOST_QUESTIONS && textOf(open(index))
          : questions.get(lastOf(last, shared));
      // A copy, since a slice would keep the whole text in memory.
      if (text && askedFor(text)) questions.set(index, [...text.slice(-QUESTION_LENGTH)].join(""));
    }

    for (const key in shared) {
      const pieces = piecesOf(shared[key]);
      if (pieces) readList(pieces);
      if (table) keepIfQuestion(Number(key), pieces?.at(-1));
    }
    if (table && questions.size > 0) tables.set(table.id, questions);
  };
}
