import { cachedByName } from "../../../core/model/index.js";
import { wordSet, wordsOfName } from "./text.js";

// The signs and words of money.

const DOLLARS = "USD CAD AUD NZD SGD HKD TWD";
const PESOS = "MXN ARS CLP COP";
/** Each sign or name, with the currencies that it may stand for. */
const NAMES: Record<string, string> = {
  $: `${DOLLARS} ${PESOS} BRL`,
  us$: "USD",
  "ca$ c$": "CAD",
  "au$ a$": "AUD",
  r$: "BRL",
  "dollar dollars": DOLLARS,
  "€ euro euros": "EUR",
  "£": "GBP EGP",
  "¥": "JPY CNY",
  "円 yen": "JPY",
  元: "CNY TWD HKD",
  yuan: "CNY",
  "₹ rupees": "INR PKR LKR NPR",
  "₽": "RUB",
  "₩": "KRW",
  zł: "PLN",
  kr: "SEK NOK DKK ISK",
};
/** The codes that spell nothing else. `TRY`, `PHP` and `AMD` count only in a field for a currency. */
const CODES = `${DOLLARS} MXN EUR GBP JPY INR CHF CNY BRL SEK NOK DKK PLN CZK HUF KRW ZAR AED`.split(" ");
const CURRENCIES = new Map<string, readonly string[]>([
  ...CODES.map((code): [string, string[]] => [code.toLowerCase(), [code]]),
  ...Object.entries(NAMES).flatMap(([names, codes]) =>
    names.split(" ").map((name): [string, string[]] => [name, codes.split(" ")]),
  ),
]);

export const CURRENCY_SIGN = /[$€£¥₹₽₩]/;
export const CURRENCY_BEFORE = new RegExp(
  `((?:\\b(?:US|CA?|AU?|R))?\\$|${CURRENCY_SIGN.source}|\\b(?:${CODES.join("|")})) ?$`,
);
export const CURRENCY_AFTER = new RegExp(
  `[ \u00a0\u202f]?([€£¥₹₽円元]|zł|(?:${CODES.join("|")}|dollars?|[eE]uros?|yen|yuan|rupees|kr)\\b)`,
  "y",
);

/** The currencies that a sign, a name or a common code may stand for. */
export const currenciesNamed = (name: string | undefined) => CURRENCIES.get(name?.toLowerCase() ?? "");

const MINOR = "cents?|centavos|c[eé]ntimos|centimes|pence|pennies|paise|minor";
const MINOR_WORD = new RegExp(`^(?:${MINOR})$`, "i");
export const MINOR_AFTER = new RegExp(` ?(?:¢|(?:[A-Z]{3} |euro ?)?(?:${MINOR})\\b)`, "y");
const IN_MINOR = new RegExp(`(?<!not )(?:\\b(?:in|as|en|em) |\\()(?:\\w+ )?(?:${MINOR}|smallest (?:\\w+ )?unit)`, "i");
const IN_MAJOR = new RegExp(
  `(?<!not )(?:\\b(?:in|en|em) |\\()(?:whole |US )?(?:dollars|euros|pounds|major|${CODES.join("|")})\\b(?! ?(?:${MINOR}))`,
  "i",
);
const ALL_IN_MINOR = new RegExp(`\\b(?:amounts|prices|values|balances)\\b[^.\\n]{0,40}\\bin (?:${MINOR})\\b`, "i");

/** Cents and the like, or dollars and the like. */
export type Scale = "minor" | "major";

export const isMinorUnit = (word: string) => MINOR_WORD.test(word);

/** The scale that the description of a tool or an argument gives, if it gives just one. */
export function scaleDescribed(description: string): Scale | undefined {
  const isMinor = IN_MINOR.test(description);
  return isMinor === IN_MAJOR.test(description) ? undefined : isMinor ? "minor" : "major";
}

/** A prompt says that amounts are in cents, and names no exception. */
export const putsAllInMinor = (prompt: string) => ALL_IN_MINOR.test(prompt) && scaleDescribed(prompt) === "minor";

const MONEY_WORDS = wordSet(
  "price prices amount total subtotal cost fee fees balance charge charges tax discount refund due paid rate salary " +
    "revenue budget cents pence dollars usd eur gbp",
);
const CURRENCY_FIELD = /^(?:iso)?(?:currency|ccy|moneda|moeda|devise)(?:iso)?(?:code)?$/;
const UNIT_FIELD = /^(?:amount|price|currency)?units?$/;
const CONVERSION = /exchange|convert|conversion|fx/i;

export const isMoneyField = cachedByName((name) => wordsOfName(name).some((word) => MONEY_WORDS.has(word)));
export const isCurrencyField = cachedByName((name) => CURRENCY_FIELD.test(wordsOfName(name).join("")));
export const isUnitField = cachedByName((name) => UNIT_FIELD.test(wordsOfName(name).join("")));
export const isOfConversion = (name: string) => CONVERSION.test(name);
