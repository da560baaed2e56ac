import { matchAt, standsAt } from "../language/text.js";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH =
  "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const DAY = "(\\d\\d?)(?:st|nd|rd|th)?";
const YEAR = "(?:,? (\\d{4})\\b)?";

/** Most numbers are no date, and this spares them the other patterns. */
const MAY_OPEN_DATE = /(?<= )\d\d?(?!\d)|\d\d?[-/. a-zA-Zº月월]|\d{4}(?:[-/.]| ?[年년])/y;
const YEAR_FIRST = /(\d{4})([-/.])(\d\d?)\2(\d\d?)(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?(?![\w-])/y;
const YEAR_LAST = /(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\w)|(\d\d?)\/(\d\d?)\/(\d\d)(?![\w/])/y;
const DAY_FIRST = new RegExp(`${DAY}(?: of)?[ -]${MONTH}\\b\\.?${YEAR}`, "iy");
const MONTH_BEFORE = new RegExp(`\\b${MONTH}\\.? (?:the )?$`, "i");
const DAY_AFTER = new RegExp(
  `${DAY}(?![\\w%]|:\\d|[.,]\\d{1,3}\\b)(?: ?(?:[-–]|to|and|or) ?${DAY}\\b(?!:))?${YEAR}`,
  "y",
);
const CJK_DATE = /(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월] ?(\d\d?) ?[日号일]/y;
/** In Spanish, Portuguese, French, German and Italian. */
const OTHER_MONTHS = [
  "enero janeiro janvier januar gennaio",
  "febrero fevereiro février februar febbraio",
  "marzo março mars märz",
  "abril avril april aprile",
  "mayo maio mai maggio",
  "junio junho juin juni giugno",
  "julio julho juillet juli luglio",
  "agosto août august",
  "septiembre setembro septembre september settembre",
  "octubre outubro octobre oktober ottobre",
  "noviembre novembro novembre november",
  "diciembre dezembro décembre dezember dicembre",
].map((names) => names.split(" "));
const OTHER_DAY_FIRST = new RegExp(
  `(\\d\\d?)(?:\\.|º|er)? (?:de )?(${OTHER_MONTHS.flat().join("|")})\\b(?: (?:de )?(\\d{4})\\b)?`,
  "iy",
);

interface DateFigure {
  kind: "date";
  start: number;
  end: number;
  /** `2024-5-20`, or `5-20` with no year. Several where the text can be read in several ways, or is a range. */
  keys: string[];
}

/** The date whose first digit is at `index`. It may begin earlier, with a month's name, but not before `floor`. */
export function dateAt(text: string, index: number, floor: number): DateFigure | undefined {
  if (!standsAt(MAY_OPEN_DATE, text, index)) return undefined;
  const at = (pattern: RegExp) => matchAt(pattern, text, index);
  const figure = (match: RegExpExecArray, readings: (string | undefined)[], start = index): DateFigure | undefined => {
    const keys = readings.filter((key) => key !== undefined);
    const end = index + match[0].length - (match[0].endsWith(".") ? 1 : 0);
    return keys.length > 0 ? { kind: "date", start, end, keys } : undefined;
  };

  let match = at(YEAR_FIRST);
  if (match) return figure(match, [keyOf(match[1], match[3], match[4])]);
  match = at(YEAR_LAST);
  if (match) {
    const [first, second, year] = match[4] ? [match[1], match[3], match[4]] : [match[5], match[6], `20${match[7]}`];
    return figure(match, [keyOf(year, first, second), keyOf(year, second, first)]);
  }
  const month = text[index - 1] === " " ? MONTH_BEFORE.exec(text.slice(Math.max(floor, index - 16), index)) : null;
  match = month && at(DAY_AFTER);
  if (month && match) {
    const [, first, last, year] = match;
    const keys = [first, last].map((day) => keyOf(year, monthNumber(month[1]), day));
    return figure(match, keys, index - month[0].length);
  }
  match = at(DAY_FIRST);
  // "2 may be returned" is no date.
  if (match) return match[2] === "may" ? undefined : figure(match, [keyOf(match[3], monthNumber(match[2]), match[1])]);
  match = at(OTHER_DAY_FIRST);
  if (match) return figure(match, [keyOf(match[3], otherMonthNumber(match[2]), match[1])]);
  match = at(CJK_DATE);
  return match ? figure(match, [keyOf(match[1], match[2], match[3])]) : undefined;
}

const monthNumber = (name = "") => MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1;
const otherMonthNumber = (name = "") => OTHER_MONTHS.findIndex((names) => names.includes(name.toLowerCase())) + 1;

function keyOf(year: string | undefined, month: string | number | undefined, day: string | undefined) {
  const [m, d] = [Number(month), Number(day)];
  return m >= 1 && m <= 12 && d >= 1 && d <= 31 ? `${year ? `${year}-` : ""}${m}-${d}` : undefined;
}

export function withoutYear(key: string): string {
  return /^\d{4}-/.test(key) ? key.slice(5) : key;
}

/** A count of seconds or milliseconds since 1970 as milliseconds, if it falls between 2001 and 2065. */
export function timeOfTimestamp(value: number): number | undefined {
  const time = value < 1e11 ? value * 1000 : value;
  return time >= 1e12 && time <= 3e12 ? time : undefined;
}

/** The key of a moment's day in UTC. */
export function keyAt(time: number): string {
  const date = new Date(time);
  return `${date.getUTCFullYear()}-${date.getUTCMonth() + 1}-${date.getUTCDate()}`;
}
