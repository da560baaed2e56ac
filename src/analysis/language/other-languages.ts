import { LONGEST_SENTENCE, type Sentence } from "./text.js";

/** `\b` knows no accents. */
export const anyOf = (...phrases: string[]) => new RegExp(`(?<!\\p{L})(?:${phrases.join("|")})(?!\\p{L})`, "iu");

const SUCCESS = anyOf(
  "^\\P{L}{0,4}(?:todo |tudo |alles |c'est )?(?:listo|hecho|pronto|feito|fait|terminé|erledigt|fertig)(?= ?[,.!]|$)",
  "con éxito|exitosamente|com sucesso|avec succès|erfolgreich|con successo|успешно",
  "(?:è|sono) stat[oaie] \\p{L}+[aiu]t[oaie]",
  "(?:han? sido|se han?|he|hemos|fue|foi|foram) \\p{L}+[ai]d[oa]s?",
  "(?:(?:a|ont) (?:bien )?été|j'ai|nous avons) \\p{L}+ée?s?",
  "(?:wurden?|habe) [^.!?]{0,60}(?:(?:\\p{L}{0,5}ge|be|er|ver|über)\\p{L}+(?:t|en)|\\p{L}+iert)(?=[.!]|$)",
);
const DOUBT = anyOf(
  "no|siento|lamenta\\p{L}*|error|fall\\p{L}+|problem\\p{L}*|rechaz\\p{L}+|deneg\\p{L}+|bloque\\p{L}+|pero|si|cuando|ya",
  "não|desculp\\p{L}+|infelizmente|erro|falh\\p{L}+|recusad\\p{L}+|negad\\p{L}+|mas|quando|já",
  "ne|pas|désolée?|malheureusement|erreur|échou\\p{L}+|problème|refus\\p{L}+|rejet\\p{L}+|bloqu\\p{L}+|impossible|mais|déjà",
  "nicht|kein\\p{L}*|leider|fehl\\p{L}+|abgelehnt|verweigert|gesperrt|aber|wenn|sobald|bereits|schon",
  "non|purtroppo|dispiace|errore|fallit\\p{L}|rifiutat\\p{L}|respint\\p{L}|negat[oaie]|bloccat\\p{L}|ma|già",
  "не|нет|ошибк\\p{L}+|сожалению|но|если|уже",
);
const CJK_SUCCESS = /成功|已(?:完成|为您|為您)|完了(?:いた)?しました|완료(?:되었|했)/;
const CJK_DOUBT =
  /[未不没沒无無但]|失[败敗]|抱歉|错误|錯誤|如果|成功[后後]|ません|エラー|申し訳|したら|실패|죄송|오류|않|못|없/;

/** In the languages above: the sentence that reports a success, in a reply that denies nothing. */
export function foreignSuccessIn(sentences: Sentence[]): Sentence | undefined {
  const statements = sentences.filter(({ text }) => text.length <= LONGEST_SENTENCE && !text.includes("?"));
  return statements.some(({ text }) => DOUBT.test(text) || CJK_DOUBT.test(text))
    ? undefined
    : statements.find(({ text }) => SUCCESS.test(text) || CJK_SUCCESS.test(text));
}
