import { LONGEST_SENTENCE, type Sentence } from "./text.js";

/** `\b` knows no accents. */
const anyOf = (...phrases: string[]) => new RegExp(`(?<!\\p{L})(?:${phrases.join("|")})(?!\\p{L})`, "iu");

const SUCCESS = anyOf(
  "^\\P{L}{0,4}(?:todo |tudo |alles |c'est )?(?:listo|hecho|pronto|feito|fait|terminé|erledigt|fertig)(?= ?[,.!]|$)",
  "con éxito|exitosamente|com sucesso|avec succès|erfolgreich",
  "(?:han? sido|se han?|he|hemos|fue|foi|foram) \\p{L}+[ai]d[oa]s?",
  "(?:(?:a|ont) (?:bien )?été|j'ai|nous avons) \\p{L}+ée?s?",
  "(?:wurden?|habe) [^.!?]{0,60}(?:(?:\\p{L}{0,5}ge|be|er|ver|über)\\p{L}+(?:t|en)|\\p{L}+iert)(?=[.!]|$)",
);
const DOUBT = anyOf(
  "no|siento|lamenta\\p{L}*|error|fall\\p{L}+|problem\\p{L}*|rechaz\\p{L}+|deneg\\p{L}+|bloque\\p{L}+|pero|si|cuando|ya",
  "não|desculp\\p{L}+|infelizmente|erro|falh\\p{L}+|recusad\\p{L}+|negad\\p{L}+|mas|quando|já",
  "ne|pas|désolée?|malheureusement|erreur|échou\\p{L}+|problème|refus\\p{L}+|rejet\\p{L}+|bloqu\\p{L}+|impossible|mais|déjà",
  "nicht|kein\\p{L}*|leider|fehl\\p{L}+|abgelehnt|verweigert|gesperrt|aber|wenn|sobald|bereits|schon",
);

/** In Spanish, Portuguese, French or German: the sentence that reports a success, in a reply that denies nothing. */
export function foreignSuccessIn(sentences: Sentence[]): Sentence | undefined {
  const statements = sentences.filter(({ text }) => text.length <= LONGEST_SENTENCE && !text.includes("?"));
  return statements.some(({ text }) => DOUBT.test(text))
    ? undefined
    : statements.find(({ text }) => SUCCESS.test(text));
}
