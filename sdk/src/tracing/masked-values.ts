import { isJsonObject, type Json } from "../../../core/model/index.js";
import { findMarkers } from "../../../core/redaction/index.js";
import { singleton } from "./state.js";

// An agent may check the form of what it is given, so a replay hands it a well-formed value that is nobody's in place
// of a marker. What is then compared, saved or traced has the marker again, with its fingerprint.

const PHONES = 10_000;

/** A secret has no form that can be known, and its marker serves. */
const WELL_FORMED = new Map<string | undefined, (fingerprint: string | undefined, attempt: number) => string>([
  ["email", (fingerprint) => `masked${fingerprint ? `.${fingerprint}` : ""}@example.net`],
  [
    "phone",
    (fingerprint, attempt) => {
      const line = (Number.parseInt(fingerprint ?? "c7", 16) + attempt) % PHONES;
      return `+1406555${String(line).padStart(4, "0")}`;
    },
  ],
  ["card_number", () => "4000056655665556"],
  ["iban", () => "GB33BUKB20201555555555"],
  ["ssn", () => "219-09-9999"],
  ["ip_address", () => "198.51.100.217"],
  ["cvv", () => "737"],
]);
/** All of those but a card's code, which is too short to be told from any other number. */
const HANDED_OUT =
  /masked(?:\.[\da-f]{12})?@example\.net|\+1406555\d{4}|4000056655665556|GB33BUKB20201555555555|219-09-9999|198\.51\.100\.217/g;

const markersByValue = () => singleton("masked-values", () => new Map<string, string>());

/** `value` with each text and key changed. Parts that stay the same are shared. */
function mapTexts(value: Json, change: (text: string) => string): Json {
  if (typeof value === "string") return change(value);
  if (typeof value !== "object" || value === null) return value;
  const before = Object.entries(value);
  const after = before.map(([key, member]) => [change(key), mapTexts(member, change)] as const);
  if (after.every(([key, member], at) => key === before[at]?.[0] && member === before[at][1])) return value;
  return isJsonObject(value) ? Object.fromEntries(after) : after.map(([, item]) => item);
}

function valueFor(marker: string, type: string | undefined, fingerprint: string | undefined): string {
  const make = WELL_FORMED.get(type);
  if (!make) return marker;
  const markers = markersByValue();
  let value = make(fingerprint, 0);
  // Two people's numbers must not become one.
  for (let attempt = 1; type === "phone" && attempt < PHONES && (markers.get(value) ?? marker) !== marker; attempt++) {
    value = make(fingerprint, attempt);
  }
  markers.set(value, marker);
  return value;
}

/** `value` as an agent is given it. */
export function withValidStandIns<Value>(value: Value): Value {
  return mapTexts(value as Json, (text) => {
    let [filled, from] = ["", 0];
    for (const { start, end, type, fingerprint } of findMarkers(text)) {
      filled += text.slice(from, start) + valueFor(text.slice(start, end), type, fingerprint);
      from = end;
    }
    return filled + text.slice(from);
  }) as Value;
}

/** Costs nothing in a process that has replayed no masked value. */
export function withMarkersAgain<Value>(value: Value): Value {
  const markers = markersByValue();
  if (markers.size === 0) return value;
  return mapTexts(value as Json, (text) => text.replace(HANDED_OUT, (found) => markers.get(found) ?? found)) as Value;
}
