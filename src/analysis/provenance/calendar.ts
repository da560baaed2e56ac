import { addTo, cachedByName, lazy } from "../../../core/model/index.js";
import {
  type Clock,
  clocksIn,
  type Duration,
  durationInField,
  durationsIn,
  speaksOfZones,
  ZONE_NAME,
} from "../language/times.js";
import { keyAt, timeOfTimestamp, withoutYear } from "./dates.js";
import { fieldNameOf, type Mention, type Passage, spellingOf } from "./passages.js";
import type { Operation } from "./types.js";

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
/** Enough dates and lengths of time combine to give any date, so a derivation draws on the latest few. */
const BASES = 8;
const DURATIONS = 6;
/** A prompt with more lengths of time than this is a policy, most of which is about other things. */
const FEW_TERMS = 2;
const MOST_TERMS = 40;
/** How many times of one day are tried in other zones. */
const TIMES_OF_A_DAY = 200;
/** The clocks of nearly all people lie between these, in minutes ahead of UTC. */
const [WESTMOST, EASTMOST] = [-10 * 60, 13 * 60];
const SHORT_DATE = /(?<![\d/])(\d\d?)\/(\d\d?)(?![\d/])/g;

interface Dated {
  key: string;
  mention: Mention;
  /** Read when first needed; null where it has none. */
  clock?: Clock | null;
}

export interface WorkedOut {
  spelled: Mention[];
  operation: Operation;
}

/** The dates among the sources, and those that follow from them. */
export class Calendar {
  private readonly byDay = new Map<string, Dated[]>();
  private readonly recent: Dated[] = [];
  /** The first date in a prompt, which is most often the present. */
  private today: Dated | undefined;
  private readonly durations: (Duration & { mention: Mention })[] = [];
  /** The lengths of time that a prompt gives. */
  private readonly terms: Calendar["durations"] = [];
  private readonly shortDates = new Map<string, Mention>();
  private readonly zones = new Set<string>();
  private hasZones = false;
  private scanned = 0;

  /** `passages` is all that has been read, and grows. It is scanned only once a date is not found as it stands. */
  constructor(private readonly passages: readonly Passage[]) {}

  add(key: string, mention: Mention): void {
    const { type } = mention.passage.document;
    if (type === "agent" || type === "schema") return;
    const dated = { key, mention };
    addTo(this.byDay, withoutYear(key), dated);
    this.recent.push(dated);
    if (type === "system") this.today ??= dated;
  }

  /** The agent has used this date, so it may be the one that it counts from. */
  noteUse(key: string, mention: Mention): void {
    if (mention.passage.document.type !== "agent") this.recent.push({ key, mention });
  }

  /** How the date that `value` gives follows from the sources. */
  derive(key: string, value: Mention): WorkedOut | undefined {
    for (const passage of this.passages.slice(this.scanned)) this.scan(passage);
    this.scanned = this.passages.length;
    const short = this.shortDates.get(withoutYear(key));
    return short ? { spelled: [short], operation: "spelling" } : (this.inZone(key, value) ?? this.counted(key, value));
  }

  private scan(passage: Passage): void {
    const { text, form, document } = passage;
    if (document.type === "agent" || document.type === "schema") return;
    if (/^\d{1,3}$/.test(text)) {
      const duration = durationInField(fieldNameOf(passage), Number(text));
      if (duration) this.durations.push({ ...duration, mention: { passage, start: 0, end: text.length } });
    }
    if (form === "number") return;
    this.hasZones ||= speaksOfZones(text);
    if (form === "key") return;
    for (const { start, end, ...duration } of /[ -][a-z]|[a-z]{8}|[^ -~]|^net/i.test(text) ? durationsIn(text) : [])
      (document.type === "system" ? this.terms : this.durations).push({
        ...duration,
        mention: { passage, start, end },
      });
    if (!text.includes("/")) return;
    for (const { 0: found, 1: month, 2: day, index } of text.matchAll(SHORT_DATE))
      this.shortDates.set(`${Number(month)}-${Number(day)}`, { passage, start: index, end: index + found.length });
    for (const [zone] of text.matchAll(ZONE_NAME)) {
      this.hasZones = true;
      // A record's zone is where it was stored, and says nothing of where the user is.
      if (document.type !== "tool") this.zones.add(zone);
    }
  }

  /** A moment of the day before or after falls on this day in another time zone. */
  private inZone(key: string, value: Mention): WorkedOut | undefined {
    const said = clocksIn(value.passage.text.slice(Math.max(0, value.start - 40), value.end + 60));
    const offsets = lazy(() => this.offsetsOn(key));
    for (const days of [-1, 1]) {
      const neighbour = keyAt(midnightOf(key) + days * DAY);
      const isThatDay = cachedByName((given) => isSameDay(keyAt(midnightOf(given) - days * DAY), given, key));
      for (const dated of this.byDay.get(withoutYear(neighbour))?.slice(-TIMES_OF_A_DAY) ?? []) {
        const clock = isThatDay(dated.key) && clockOf(dated);
        if (!clock) continue;
        if (clock.offset === undefined && !this.hasZones && said.every(({ offset }) => offset === undefined)) continue;
        // How far a clock must be ahead of UTC to show midnight of the stated day at that moment.
        const toMidnight = clock.minutes.map((minutes) => (clock.offset ?? 0) - days * 1440 - minutes);
        const fits = (midnight: number) =>
          said.length > 0
            ? said.some(({ minutes }) => minutes.some((time) => isOffset(midnight + time)))
            : offsets().some((offset) => offset >= midnight && offset < midnight + 1440);
        if (toMidnight.some(fits)) return { spelled: [dated.mention], operation: "zone" };
      }
    }
    return undefined;
  }

  private offsetsOn(key: string): number[] {
    const named = [...this.zones].slice(-BASES).flatMap((zone) => offsetIn(zone, midnightOf(key) + DAY / 2) ?? []);
    return named.length > 0 ? named : [WESTMOST, EASTMOST];
  }

  /** A known date, plus or minus a length of time that the agent states beside it or was given. */
  private counted(key: string, value: Mention): WorkedOut | undefined {
    const { passage, start, end } = value;
    const terms = this.terms.slice(-MOST_TERMS);
    const known = [...terms, ...this.durations.slice(-200)];
    const topics = topicsOf(value);
    const fitting = terms.filter(
      ({ mention }) => terms.length <= FEW_TERMS || topicsOf(mention).some((it) => topics.includes(it)),
    );
    const from = Math.max(0, start - 120);
    const stated = durationsIn(passage.text.slice(from, end + 80)).map(({ start, end, ...duration }) => {
      const given = known.findLast((it) => it.count === duration.count && it.unit === duration.unit);
      return { ...duration, mention: given?.mention ?? { passage, start: from + start, end: from + end } };
    });
    const latest = new Map(this.recent.slice(-BASES * 8).map((dated) => [dated.key, dated]));
    const bases = [...this.recent.slice(-2).reverse(), ...[...latest.values()].slice(-BASES), this.today];
    for (const duration of [...stated, ...this.durations.slice(-DURATIONS).reverse(), ...fitting]) {
      const base = bases.find((it) => it && isSameDay(keyAt(after(midnightOf(it.key), duration)), it.key, key));
      if (base)
        return { spelled: [base.mention, duration.mention], operation: duration.count < 0 ? "difference" : "sum" };
    }
    return undefined;
  }
}

const hasYear = (key: string) => key !== withoutYear(key);
const isOffset = (minutes: number) => minutes % 15 === 0 && minutes >= -12 * 60 && minutes <= 14 * 60;

/** How the longer words of a mention's sentence begin. */
function topicsOf({ passage: { text }, start, end }: Mention): string[] {
  const before = text
    .slice(Math.max(0, start - 100), start)
    .split(/[.!?] |\n/)
    .at(-1);
  const [after] = text.slice(end, end + 100).split(/[.!?] |\n/, 1);
  return `${before} ${after}`.toLowerCase().match(/(?<!\p{L})\p{L}{5}/gu) ?? [];
}

/** Years are compared only where the base that `result` was counted from, and the `wanted` date, both have one. */
function isSameDay(result: string, base: string, wanted: string): boolean {
  return hasYear(base) && hasYear(wanted) ? result === wanted : withoutYear(result) === withoutYear(wanted);
}

function midnightOf(key: string): number {
  const [day = 1, month = 1, year = 2001] = key.split("-").map(Number).reverse();
  return Date.UTC(year, month - 1, day);
}

function after(time: number, { count, unit }: Duration): number {
  if (unit === "day") return time + count * DAY;
  const date = new Date(time);
  if (unit === "month") {
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + count];
    return Math.min(Date.UTC(year, month, date.getUTCDate()), Date.UTC(year, month + 1, 0));
  }
  const weeks = Math.floor((Math.abs(count) - 1) / 5);
  date.setUTCDate(date.getUTCDate() + Math.sign(count) * weeks * 7);
  for (let left = Math.abs(count) - weeks * 5; left > 0; left -= date.getUTCDay() % 6 === 0 ? 0 : 1)
    date.setUTCDate(date.getUTCDate() + Math.sign(count));
  return date.getTime();
}

function clockOf(dated: Dated): Clock | null {
  if (dated.clock === undefined) dated.clock = clockAt(dated.mention) ?? null;
  return dated.clock;
}

/** The time of day that is written with a date. */
function clockAt(mention: Mention) {
  const time = timeOfTimestamp(Number(spellingOf(mention)));
  if (time !== undefined) return { minutes: [Math.floor((time % DAY) / MINUTE)], offset: 0 };
  return clocksIn(mention.passage.text.slice(mention.start, mention.end + 30))[0];
}

const formatIn = cachedByName((timeZone) => {
  try {
    return new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return null;
  }
});

/** Minutes ahead of UTC. Undefined for a name that is no zone's. */
function offsetIn(zone: string, time: number): number | undefined {
  const [found, sign = "+", hours = 0, minutes = 0] =
    /GMT(?:([+-])(\d\d):(\d\d))?/.exec(formatIn(zone)?.format(time) ?? "") ?? [];
  return found ? Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) : undefined;
}
