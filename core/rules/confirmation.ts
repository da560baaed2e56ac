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

/** What stands before an answer that is one point among several. */
const LEAD_IN = /^(?:(?:[-•]|\d{1,2}\)|and|also|so|then) )+/;
const COMMAND = /^(please |just )?((?:submit|process|start|issue) (?:the |my )?)?(\p{L}+)(?: (\S+))?/u;
const DEFINITE = /^(?:it|them|the|my|this|that|these|those|both|all|everything)$/;
/** These ask for something other than what was offered. */
const OTHERWISE = pattern(
  spaced("me, us, an?(?= ), some, (?:an)?other, else, different, instead, only, first, later, after, when"),
);
/** A ban on an act that has a name of its own, unlike "don't do it". */
const NAMED_BAN = pattern(
  `^(?:please )?(?:don't|dont|do not|hold off on) `,
  `(?!${any("do, go, proceed, continu, submit, process, start, issu, mak, confirm, actually")})`,
  `(?!.*${spaced("it, that, this, them, anything, yet, until")})`,
);

/** The clause tells the agent to do what `verb` names: "cancel it", "please submit the return". English only. */
function commands(clause: string, verb: string, followsYes: boolean): boolean {
  const [, polite, carrier, word, object = ""] = COMMAND.exec(clause) ?? [];
  const isNamed = word === verb || (carrier !== undefined && word === `${verb}s`);
  return (
    isNamed &&
    Boolean(followsYes || polite || carrier || DEFINITE.test(object)) &&
    !OTHERWISE.test(clause) &&
    !DENIED.test(clause)
  );
}

/** An answer stands at the start or the end of a long message. */
const EDGE = 1000;

function* clausesOf(message: string) {
  const text = message.length > 2 * EDGE ? `${message.slice(0, EDGE)}\n${message.slice(-EDGE)}` : message;
  const plain = text
    .normalize("NFC")
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/[*_"“”¡¿]/g, "");
  for (const sentence of plain.split(/(?<=[.!?。！？؟।\n])/)) {
    const isQuestion = /[?？؟]$/.test(sentence);
    const clauses = sentence.split(/[.!?。！？؟।\n,，、،;:—–]| - | (?=but )/).flatMap((part) => part.trim() || []);
    for (const [at, clause] of clauses.entries()) {
      yield { clause: clause.replace(LEAD_IN, ""), isQuestion, isAsked: isQuestion && at === clauses.length - 1 };
    }
  }
}

/**
 * Whether the message agrees or holds back, by the last of its clauses that does either. `verb` names an act that the
 * agent has offered: a command to do it is a yes, if the message holds nothing back but some other act.
 */
export function answerIn(message: string, verb?: string): "yes" | "no" | undefined {
  const clauses = [...clausesOf(message)].map(({ clause, isQuestion, isAsked }, at, all) => {
    const isFirm = !isAsked && !CONDITIONAL.test(clause);
    const goesAhead = isFirm && GO_AHEAD.test(clause);
    return {
      clause,
      holds: HOLD.test(clause) || (at === 0 && NO.test(clause)) || (goesAhead && DENIED.test(clause)),
      agrees: goesAhead || (YES.test(clause) && !isAsked) || (ASSENT.test(clause) && !isQuestion),
      isCommand: isFirm && verb !== undefined && commands(clause, verb, YES.test(all[at - 1]?.clause ?? "")),
    };
  });
  if (verb && clauses.some(({ isCommand }) => isCommand)) {
    const isAside = (clause: string) => NAMED_BAN.test(clause) && !clause.includes(verb.replace(/e$/, ""));
    if (clauses.every(({ clause, holds }) => !holds || isAside(clause))) return "yes";
  }
  const last = clauses.findLast(({ holds, agrees }) => holds || agrees);
  return last && (last.holds ? "no" : "yes");
}
