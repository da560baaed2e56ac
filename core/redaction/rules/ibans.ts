import { endOf, type Rule, report } from "./rule.js";

/** The countries of the IBAN registry, by the length of their numbers. */
const COUNTRIES: Record<number, string> = {
  15: "NO",
  16: "BE",
  18: "DK FI FK FO GL NL SD",
  19: "MK SI",
  20: "AT BA EE KZ LT LU MN XK",
  21: "CH HR LI LV",
  22: "BG BH CR DE GB GE IE ME RS VA",
  23: "AE GI IL IQ OM SO TL",
  24: "AD CZ ES MD PK RO SA SE SK TN VG",
  25: "LY PT ST",
  26: "IS TR",
  27: "BI DJ FR GR IT MC MR SM",
  28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
  29: "BR EG PS QA UA",
  30: "JO KW MU YE",
  31: "MT SC",
  32: "LC",
  33: "RU",
};
const LENGTHS = new Map(
  Object.entries(COUNTRIES).flatMap(([length, codes]) => codes.split(" ").map((code) => [code, Number(length)])),
);
/** One in 97 of the hashes and UUIDs that start like an IBAN would pass its check. */
const HEX_ID = /^(?=.{2,}[a-f])[a-f\d-]+$/i;
const START = /(?<![a-z\d]|[a-f\d]{4}-)[a-z]{2}\d\d[ \u00a0-]?[a-z\d]{4}/iy;
const ALPHANUMERIC = /[A-Za-z0-9]/;
const SEPARATOR = /[ \u00a0-]/;

function hasValidCheckDigits(iban: string): boolean {
  let remainder = 0;
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = Number.parseInt(character, 36);
    remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
  }
  return remainder === 1;
}

export const ibans: Rule = {
  cues: Array.from(LENGTHS.keys(), (country) => `${country}00`),
  startsWord: true,
  check(scan, start) {
    const { text } = scan;
    if (endOf(START, text, start) === start) return start;
    const length = LENGTHS.get(text.slice(start, start + 2).toUpperCase()) ?? 0;
    let iban = "";
    let end = start;
    while (iban.length < length) {
      if (SEPARATOR.test(text.charAt(end))) end++;
      if (!ALPHANUMERIC.test(text.charAt(end))) return start;
      iban += text[end++];
    }
    const whole = !ALPHANUMERIC.test(text.charAt(end)) && !HEX_ID.test(text.slice(start, end));
    return whole && hasValidCheckDigits(iban) ? report(scan, "iban", start, end) : start;
  },
};
