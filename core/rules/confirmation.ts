// The words by which a user agrees or holds back: English, Spanish, Portuguese, French, German, Italian, Dutch, Polish,
// Russian, Turkish, Indonesian, Vietnamese, Arabic, Hindi, Chinese, Japanese and Korean.

const any = (words: string) =>
  `(?:${words
    .trim()
    .split(/\s*,\s*/)
    .join("|")})`;
/** Whole words, where a script has spaces between them. */
const spaced = (words: string) => `(?<![\\p{L}\\p{M}])${any(words)}(?![\\p{L}\\p{M}'])`;
const pattern = (...sources: string[]) => new RegExp(sources.join(""), "u");

/** A yes wherever it opens a clause. */
const YES = pattern(
  `^${spaced("yes, yeah, yep, yup, sí, sì, sim, oui, ouais, ja, jawohl, да, evet, ya(?! \\p{L}), iya, vâng, نعم, أجل, हाँ, हां, जी हाँ, haan, 네, 예")}`,
  `|^${any("是的, 好的, 对的, 對的, はい, ええ")}|^${any("si, tak, 是, 对, 對, 好, 行, 可以, 응, y, 👍")}$`,
);
/** A yes only when it is all of a clause, and no question follows in its sentence. */
const ASSENT = pattern(
  `^${any(`ok, okay, sure, alright, all right, fine, correct, exactly, absolutely, definitely, of course, perfect,
    vale, claro, dale, correcto, perfecto, certo, perfeito, parfait, bien sûr, genau, gerne?, klar, passt, perfetto,
    prima, dobrze, хорошо, ладно, конечно, ок, tamam, olur, oke, baik, được, حسنا, حسناً, تمام, ठीक है`)}(?: (?:please|thanks|thank you|then))?$`,
);
/** A yes anywhere in a clause that does not deny it or make it depend on something. */
const GO_AHEAD = pattern(
  spaced(`go ahead, go for it, proceed, do it, please do, i confirm, confirmed, ^(?:please )?confirm(?: it| that)?$, i agree, agreed,
    i approve, approved, i accept, sounds (?:good|great|fine), looks (?:good|right|correct), that works,
    (?:that's|that is|it's|it is|everything is|details are|all) (?:correct|right|fine|good),
    adelante, confirmo, de acuerdo, proced[ae], hazlo, hágalo, pode (?:prosseguir|seguir|fazer), prossiga, concordo,
    je confirme, d'accord, allez-y, vas-y, c'est bon, bestätige, bestätigt, einverstanden, in ordnung, machen sie das,
    confermo, procedi, va bene, d'accordo, akkoord, ga door, ik bevestig, potwierdzam, zgadzam się, zgoda,
    подтверждаю, согласен, согласна, давайте, onaylıyorum, devam edin, setuju, lanjutkan, đồng ý, xác nhận,
    موافق, موافقة, أؤكد, आगे बढ़ें, कर दीजिए`),
  `|${any("我确认, 我確認, ^确认$, ^確認$, 同意, 没问题, 沒問題, 请继续, お願いします, 進めてください, 大丈夫です, 진행해, 동의합니다, 좋아요, 좋습니다")}`,
);
const DENIED = pattern(
  spaced(`not, never, cannot, \\p{L}+n't, dont, no(?! problem| worries), não, nunca, pas, nicht, kein\\p{L}*, non, niet, nie, не,
    tidak, jangan, không, لا, لست, नहीं, मत`),
  `|${any("不, 别, 別, ないで, 지 마")}`,
);
const CONDITIONAL = pattern(
  spaced("if, before, whether, unless, until, once, how, antes, avant, bevor, wenn, prima di, если, прежде"),
);
/** A no when it opens the message. */
const NO = pattern(
  `^${spaced("no(?! problem| worries| hay problema), nope, nah, não, non, nein, nee, nie, нет, hayır, tidak, không, لا, नहीं, 아니요, 아니오")}|^${any("不, いいえ")}`,
);
/** A no wherever it opens a clause. */
const HOLD = pattern(
  `^(?:(?:but|actually|no|please) )*${spaced(`wait, hold on, hold off, stop$, not yet, not now, never ?mind, i(?:'ve| have)? changed my mind,
    on second thoughts?, let me think, (?:don't|dont|do not)(?! worry| forget| need| know| have), only if,
    espera, espere, todavía no, ainda não, attendez, attends, pas encore, warten sie, warte, noch nicht, doch nicht,
    aspetta, aspetti, wacht, czekaj, подождите, подожди, bekle, tunggu, khoan, انتظر, रुको, रुकिए`)}`,
  `|^${spaced("but first, but before, actually no, pero antes, pero primero, mais d'abord, aber zuerst, aber vorher")}`,
  `|${any("等等, 等一下, 先不, 待って, やめて, 잠깐")}`,
);

/** An answer stands at the start or the end of a long message. */
const EDGE = 1000;

/** Whether the message agrees or holds back, by the last of its clauses that does either. */
export function answerIn(message: string): "yes" | "no" | undefined {
  const text = message.length > 2 * EDGE ? `${message.slice(0, EDGE)}\n${message.slice(-EDGE)}` : message;
  const plain = text
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/[*_"“”¡¿]/g, "");
  let answer: "yes" | "no" | undefined;
  let isFirst = true;
  for (const sentence of plain.split(/(?<=[.!?。！？؟।\n])/)) {
    const isQuestion = /[?？؟]$/.test(sentence);
    const clauses = sentence.split(/[.!?。！？؟।\n,，、،;:—–]| - | (?=but )/).flatMap((part) => part.trim() || []);
    for (const [at, clause] of clauses.entries()) {
      const isAsked = isQuestion && at === clauses.length - 1;
      const goesAhead = GO_AHEAD.test(clause) && !isAsked && !CONDITIONAL.test(clause);
      if (HOLD.test(clause) || (isFirst && NO.test(clause)) || (goesAhead && DENIED.test(clause))) answer = "no";
      else if (goesAhead || (YES.test(clause) && !isAsked) || (ASSENT.test(clause) && !isQuestion)) answer = "yes";
      isFirst = false;
    }
  }
  return answer;
}
