import { looksLikePassword } from "./generated.js";

// How people speak of secrets, in the languages that most of them speak.

const list = (words: string) => words.trim().split(/,\s+/);
const anyOf = (words: string) => list(words).join("|");

export const LETTER = String.raw`a-z\u00c0-\u024f\u0370-\u052f\u1e00-\u1eff`;

/** "Password" in other languages than English. */
export const PASSWORD_NAMES = list(`contraseña, contrasena, senha, palavra-passe, mot de passe, passwort, kennwort,
  wachtwoord, hasło, haslo, heslo, jelszó, lösenord, passord, adgangskode, salasana, şifre, kata sandi, mật khẩu,
  пароль, парола, 密码, 密碼, パスワード, 暗証番号, 비밀번호, كلمة المرور, كلمة السر, كلمة مرور, رمز عبور, סיסמה, पासवर्ड, পাসওয়ার্ড, รหัสผ่าน`);
/** These also mean "key" and "word", so they count only in a sentence, before what looks like a password. */
export const DOUBTFUL_NAMES = list("clave, parola");

/** What makes a "code" one that lets its holder in. */
export const CODE_KINDS =
  anyOf(`verification, verify, security, authentication, authenticator, auth, access, login, log-in,
  sign-in, signin, one-time, one time, 2fa, mfa, two-factor, 2-step, two-step, sms, reset, recovery, backup, activation, [4-8]-digit, six-digit`);
export const CODE_NAMES = list(`código de verific, codigo de verific, código de segur, código de acces, código de acess,
  code de vérific, code de sécurité, code de connexion, codice di verifica, codice di sicurezza, bestätigungscode,
  verifizierungscode, sicherheitscode, einmalcode, verificatiecode, kod weryfikac, kode verifikasi, doğrulama kodu, mã xác,
  код подтверждения, проверочный код, одноразовый код, 验证码, 驗證碼, 認証コード, 確認コード, 인증번호, 인증 번호, 인증 코드, رمز التحقق, सत्यापन कोड`);

const copula = (words: string) =>
  `(?: (?:${anyOf(words)}):?(?= )|['’]s(?= )| [—–-](?= )| ?(?:[:：=]|是|为|為|は|는|은|คือ)[:：]?)`;
/** Some languages say "password" too. */
const IS =
  "(?:was |is |has been )?(?:now )?(?:set|changed|reset|updated) to, is(?: now| still| just)?, was, (?:will|should|would|must) be, es, era, é, è, est, ist, lautet, adalah";
/** "Is" after an English name, and the signs that stand for it. */
export const COPULA = copula(IS);
export const FOREIGN_COPULA = copula(`${IS}, c['’]est, to, jest, je, är, er, on, là, это, هي, هو, היא`);

/** Words that only join others, of which a sentence has some and a passphrase has none. */
const JOINING = new RegExp(
  `^(?:${anyOf(`an?, the, to, of, in, on, at, by, for, from, with, as, and, or, but, if, not, no, too, very, so, is, was, are, be, been, it, its, i, you, we,
  my, your, this, that, what, which, has, have, do, does, can, cannot, must, should, will, may, than, more, less, only, also, still, now, never, always,
  again, anymore, enough, please, characters?, \\w+n['’]t, i['’]\\w+`)})$`,
  "i",
);
/** What is said about a password, and what is said instead of giving one. */
const REMARK = new RegExp(
  `^(?:${anyOf(`(?:in|un)?(?:correct|valid|v[aá]lid|secur|segur|sicur|safe|known|set)\\S{0,3}, wrong, right, weak, strong,
  short, long, bad, good, fine, ok, okay, empty, blank, null, none, nil, true, false, same, different, old, new, lost, gone, stolen, forgotten, hidden, shown,
  sent, given, kept, broken, private, personal, confidential, optional, mandatory, necessary, important, present, absent, simple, easy, hard, complex,
  unique, random, temporary, ready, here, there, below, above, due, mine, yours, public, plain(?:text)?, clear, case-\\w+, \\w+-(?:protected|based|specific),
  yes, yeah, yep, nope, sure, why, how, who, huh, hmm+, sorry, thanks, thank, hello, hey, help, stop, cancel, skip, quit, exit, wait, later, done, bye, forgot, reset,
  (?:no|any|some)thing, whatever, really, seriously, certainly, expired, changed, idk, dunno, unsure, nevermind, agent, human, s[ií], sim, n[aã]o, oui, non, ja, nein, nee, nie, tak, gracias, merci, danke, obrigad[oa], grazie,
  fals(?:ch|[oa]), faux, fout, errad[oa], errat[oa], err[oó]ne?[oa]?, sbagliat[oa], mauvais, d[eé]bil, faible, fraca, schwach, \\S*g[uü]ltig, abgelaufen, richtig,
  korrekt, vergessen, weg, verlopen, onjuist, obligato\\S+, obrigat\\S+, erforderlich, nieprawid\\S+, błędne, salah`)})$`,
  "i",
);
/** Participles and adjectives. A capital in the middle of a sentence marks a password instead. */
const DESCRIBING = /^[a-z]\S+(?:ed|ing|able|ible|ive|less|ad[ao]|id[ao]|ut[ao]|é)$/;

/** Whether the word after "my password is" can be the password. */
export const mayEndSentence = (word: string) =>
  looksLikePassword(word) || (mayBePassword(word) && !DESCRIBING.test(word));

/** Whether one word, where a password is due, can be one. */
export function mayBePassword(word: string): boolean {
  if (looksLikePassword(word) || /^\d{4,}$|^(?=.*\d)[!-~\u0370-\u06ff]{7,}$/.test(word)) return true;
  return (
    word.length >= 4 &&
    /^[!-~\u00c0-\u024f]+$/.test(word) &&
    /[a-z]/i.test(word) &&
    !JOINING.test(word) &&
    !REMARK.test(word)
  );
}

/** Whether several words, where a password is due, are one and not a sentence. */
export function isPassphrase(text: string): boolean {
  const words = text.split(" ");
  if (words.length < 2 || words.some((word) => JOINING.test(word) || !/^[\w!@#$%^*+-]+$/.test(word))) return false;
  const remarks = words.filter(
    (word) => REMARK.test(word) || DESCRIBING.test(word.toLowerCase()) || word.endsWith("ly"),
  );
  return (
    remarks.length === 0 || (remarks.length === 1 && words.length >= 4 && !/(?:ed|ing|ly)$/.test(words[0] as string))
  );
}
