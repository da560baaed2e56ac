import { cachedByName } from "../../../core/model/index.js";
import { wordsOfName } from "./text.js";

// The words for lengths of time and for times of day.

export interface Duration {
  /** Negative where it counts back: "3 days ago". */
  count: number;
  unit: "day" | "workday" | "month";
}

interface Extent {
  start: number;
  end: number;
}

const UNITS: [words: string, unit: Duration["unit"], size: number][] = [
  [
    "(?:business|working|work) ?days?|d[ií]as (?:hábiles|úteis)|jours ouvr\\p{L}+|werktagen?|営業日|个?工作日",
    "workday",
    1,
  ],
  [
    "(?:calendar )?days?|nights?|d[ií]as?|noches?|noites?|jours?|nuits?|tag(?:en?)?|nächten?|天|日[間後前]|泊",
    "day",
    1,
  ],
  ["weeks?|semanas?|semaines?|wochen?|週間|周", "day", 7],
  ["hours|horas|heures|stunden|時間|小时", "day", 1 / 24],
  ["months?|m[eê]s(?:es)?|mois|monat(?:en?)?|[かヶ]月|个月", "month", 1],
  ["years?|a[ñn]os?|ans|jahr(?:en?)?", "month", 12],
];
const UNIT_WORDS = UNITS.map(([words]) => new RegExp(`^(?:${words})$`, "iu"));
const COUNTS = "a one two three four five six seven eight nine ten".split(" ");
const NAMED_DAYS = new Map(
  Object.entries({ tomorrow: 1, "next day": 1, "day after": 1, yesterday: -1, "day before": -1 }),
);
const DURATION = new RegExp(
  `\\b(?:(?:(\\d{1,3})(?: ?[-–] ?| to ))?(\\d{1,3}|(?:${COUNTS.join("|")})(?=[ -]))[ -]?` +
    `(${UNITS.map(([words]) => words).join("|")})(?![a-z])|net[ -]?(\\d\\d)\\b|(${[...NAMED_DAYS.keys()].join("|")})\\b)`,
  "giu",
);
const BACK = /\b(?:ago|before|earlier|prior|last|past|notice|hace|há|antes|avant|il y a|vor(?:her)?)\b|前/i;

function durationOf(count: number, word: string, around: string): Duration | undefined {
  const [, unit, size = 0] = UNITS[UNIT_WORDS.findIndex((words) => words.test(word))] ?? [];
  const whole = count * size;
  return unit && whole > 0 && Number.isInteger(whole) ? { count: BACK.test(around) ? -whole : whole, unit } : undefined;
}

/** Such as "3 nights", "tomorrow" and both ends of "5 to 7 business days". */
export function durationsIn(text: string): (Duration & Extent)[] {
  return Array.from(text.matchAll(DURATION)).flatMap(({ 0: all, 1: from, 2: to, 3: word, 4: net, 5: named, index }) => {
    const extent = { start: index, end: index + all.length };
    if (!word) return { count: NAMED_DAYS.get(named?.toLowerCase() ?? "") ?? Number(net), unit: "day", ...extent };
    const around = text.slice(Math.max(0, index - 8), extent.end + 10);
    return [from, to].flatMap((count) => {
      const number = count ? Number(count) || Math.max(1, COUNTS.indexOf(count.toLowerCase())) : 0;
      const duration = durationOf(number, word, around);
      return duration ? { ...duration, ...extent } : [];
    });
  });
}

const unitInName = cachedByName((name) => {
  const words = wordsOfName(name);
  const pairs = words.slice(1).map((word, at) => `${words[at]} ${word}`);
  return [...pairs, ...words].find((word) => word.endsWith("s") && UNIT_WORDS.some((unit) => unit.test(word))) ?? "";
});

/** Such as `return_window_days: 30`. */
export function durationInField(name: string, count: number): Duration | undefined {
  const word = unitInName(name);
  return word ? durationOf(count, word, wordsOfName(name).join(" ")) : undefined;
}

const CLOCK =
  /(?<![\d:+]|:\d\d-)(\d\d?)(?:[:h時点](\d\d)(?::\d\d(?:\.\d+)?)?(?: ?([ap])\.?m\b)?| ?([ap])\.?m\b| Uhr)(?: ?(Z\b|UTC|GMT)?([+-]\d\d(?::?\d\d)?(?![\d:]))?)/gi;

export interface Clock {
  /** Since midnight. There are two where it may be in the morning or in the evening. */
  minutes: number[];
  /** Minutes ahead of UTC, where it says so. */
  offset: number | undefined;
}

export function clocksIn(text: string): Clock[] {
  return Array.from(text.matchAll(CLOCK), ([all, hour = "", minute = "0", half, onlyHalf, utc, shift]) => {
    const meridiem = (half ?? onlyHalf)?.toLowerCase();
    const time = (meridiem ? (Number(hour) % 12) + (meridiem === "p" ? 12 : 0) : Number(hour)) * 60 + Number(minute);
    const hasSeconds = /:\d\d:/.test(all);
    // In "9:00-10:00" the second is no offset.
    const digits = utc || hasSeconds ? shift?.replace(":", "") : undefined;
    const ahead = digits && Number(`${digits[0]}1`) * (Number(digits.slice(1, 3)) * 60 + Number(digits.slice(3)));
    const isEither = !meridiem && !hasSeconds && !hour.startsWith("0") && time < 720;
    return { minutes: isEither ? [time, time + 720] : [time], offset: ahead || (utc || digits ? 0 : undefined) };
  });
}

export const ZONE_NAME =
  /\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)(?:\/[A-Z][A-Za-z_-]+){1,2}/g;
export const speaksOfZones = (text: string) => /time[ _]?zone|\b(?:UTC|GMT)\b/i.test(text);
