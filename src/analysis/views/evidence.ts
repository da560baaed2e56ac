import { isJsonObject, type Json, valueAt } from "../../../core/model/index.js";
import type { Finding } from "../summary.js";

/** Span ids and paths are for programs; a reader has the step. */
const isForPrograms = (name: string) => /place$|spanIds?$/i.test(name);

const withoutPlaces = (_name: string, value: Json) =>
  valueAt(value, "spanId") && valueAt(value, "path") ? undefined : value;

/** The facts of a finding's evidence that its message has not given, as text. */
export function factsOf({ evidence, message }: Finding): { name: string; text: string }[] {
  const facts = isJsonObject(evidence) ? Object.entries(evidence) : [["evidence", evidence] as const];
  return facts
    .filter(([name, value]) => value != null && !isForPrograms(name))
    .filter(([, value]) => typeof value === "object" || !message.includes(String(value).trim()))
    .map(([name, value]) => ({ name, text: typeof value === "string" ? value : JSON.stringify(value, withoutPlaces) }));
}
