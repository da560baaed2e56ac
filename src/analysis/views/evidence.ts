import { isJsonObject, type Json, valueAt } from "../../../core/model/index.js";
import type { Read } from "../../../core/rules/index.js";
import { shorten } from "../language/shorten.js";
import type { Finding } from "../summary.js";

/** Span ids and paths are for programs; a reader has the step. */
const isForPrograms = (name: string) => /place$|spanIds?$/i.test(name);

const withoutPlaces = (_name: string, value: Json) =>
  valueAt(value, "spanId") && valueAt(value, "path") ? undefined : value;

function readFact({ name, value, from, step, traceId, earlier }: Read) {
  const run = traceId ? `, in the run ${traceId}` : earlier ? ", in an earlier run" : "";
  return { name, text: `${shorten(JSON.stringify(value), 100)} (${from}${step ? ` at step ${step}` : ""}${run})` };
}

/** The facts of a finding's evidence that its message has not given, as text. */
export function factsOf({ detector, evidence, message }: Finding): { name: string; text: string }[] {
  const facts = isJsonObject(evidence) ? Object.entries(evidence) : [["evidence", evidence] as const];
  return facts
    .filter(([name, value]) => value != null && !isForPrograms(name))
    .filter(([, value]) => typeof value === "object" || !message.includes(String(value).trim()))
    .flatMap(([name, value]) => {
      if (detector === "rule" && name === "read") return (value as unknown as Read[]).map(readFact);
      return { name, text: typeof value === "string" ? value : JSON.stringify(value, withoutPlaces) };
    });
}
