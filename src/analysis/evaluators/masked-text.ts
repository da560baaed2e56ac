import { CUT_PREFIX, MASK_PREFIX } from "../../../core/model/index.js";
import { createRedactor, findMarkers, fingerprintOf } from "../../../core/redaction/index.js";

/** Whether something holds; "unknown" where masking or cutting hides the answer. */
export type Answer = boolean | "unknown";

const BLANK = "\ufffc";

type Fold = (text: string) => string;
const unchanged: Fold = (text) => text;

type Marker = ReturnType<typeof findMarkers>[number];

export function allOf(answers: Answer[]): Answer {
  if (answers.includes(false)) return false;
  return answers.includes("unknown") ? "unknown" : true;
}

export function anyOf(answers: Answer[]): Answer {
  return answers.includes(true) || (answers.includes("unknown") && "unknown");
}

export const hasMarker = (text: string) => text.includes(MASK_PREFIX) || text.includes(CUT_PREFIX);

/** `text` with a blank in place of each marker, whose own words are not the agent's. */
const withMarkersBlank = (text: string) => text.replace(/\[(?:REDACTED|TRUNCATED)[^\][]{0,120}\]/g, BLANK);

export const isWhollyHidden = (text: string) => withMarkersBlank(text).trim() === BLANK;

/** Whether the text that `recorded` stands for matched. A pattern that names a marker is asking about the marker. */
export function heldPattern(recorded: string, pattern: RegExp): Answer {
  if (!hasMarker(recorded) || /REDACTED|TRUNCATED/.test(pattern.source)) return recorded.search(pattern) >= 0;
  const found = new RegExp(pattern).exec(withMarkersBlank(recorded))?.[0];
  if (found === undefined || isWhollyHidden(recorded)) return "unknown";
  // That something is absent cannot be told from a blank. `(?![\s\S])` says only that the text ends.
  const denies =
    /\(\?<?!(?!\[\\s\\S\]\))/.test(pattern.source) || (pattern.source.includes("[^") && found.includes(BLANK));
  return !denies || "unknown";
}

/** What lets a test compare a masked value, where something does. */
export function fingerprintHint(text: string): string {
  return /\[REDACTED:(?:email|phone)/.test(text) ? " (set TELLWATCH_FINGERPRINT_KEY to compare it)" : "";
}

function standsFor({ type, fingerprint }: Marker, original: string, key: string | undefined): Answer {
  if (fingerprint === undefined || (type !== "email" && type !== "phone")) return "unknown";
  const [alsoMasked] = findMarkers(original);
  if (alsoMasked) return alsoMasked.fingerprint === undefined ? "unknown" : alsoMasked.fingerprint === fingerprint;
  return key === undefined ? "unknown" : fingerprintOf(type, original, key) === fingerprint;
}

/** Whether `recorded`, which may be masked or cut, was `expected`. */
export function wasText(recorded: string, expected: string, key: string | undefined, fold: Fold = unchanged): Answer {
  const markers = findMarkers(recorded);
  const cut = recorded.indexOf(CUT_PREFIX);
  const wanted = fold(expected);
  if (cut >= 0) {
    const kept = fold(recorded.slice(0, Math.min(cut, markers[0]?.start ?? cut))).replace(/[…\s]+$/, "");
    return wanted.startsWith(kept) && "unknown";
  }
  if (markers.length === 0) return fold(recorded) === wanted;

  // What lies between the unmasked parts is what each marker would have to stand for.
  const between = [...markers, undefined].map((next, index) =>
    fold(recorded.slice(markers[index - 1]?.end ?? 0, next?.start)),
  );
  if (!wanted.startsWith(between[0] ?? "") || !wanted.endsWith(between.at(-1) ?? "")) return false;
  // Folding would spoil a marker in the expected text, and fingerprints ignore case anyway.
  const unfolded = wanted.length === expected.length ? expected : wanted;
  let position = between[0]?.length ?? 0;
  return allOf(
    markers.map((marker, index) => {
      const after = between[index + 1] ?? "";
      const isLast = index === markers.length - 1;
      const end = isLast ? wanted.length - after.length : wanted.indexOf(after, position + 1);
      if (end <= position) return false;
      const original = unfolded.slice(position, end);
      position = end + after.length;
      return standsFor(marker, original, key);
    }),
  );
}

const withoutFingerprints = (text: string) => text.replace(/:fp=[0-9a-f]+\]/gi, "]");

/** Whether `recorded`, which may be masked or cut, held `expected`. */
export function heldText(recorded: string, expected: string, key: string | undefined, fold: Fold = unchanged): Answer {
  const holds = (text: string, part: string) => fold(text).includes(fold(part));
  if (holds(/REDACTED|TRUNCATED/.test(expected) ? recorded : withMarkersBlank(recorded), expected)) return true;
  const masked = createRedactor(key === undefined ? {} : { fingerprintKey: key })(expected) as string;
  if (masked !== expected) {
    if (holds(recorded, masked) && findMarkers(masked).every(({ fingerprint }) => fingerprint)) return true;
    if (holds(key === undefined ? withoutFingerprints(recorded) : recorded, withoutFingerprints(masked))) {
      return "unknown";
    }
    if (holds(recorded, masked)) return "unknown";
  }
  return recorded.includes(CUT_PREFIX) && "unknown";
}
