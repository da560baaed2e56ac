import { z } from "zod";
import type { Trace } from "../../../core/model/index.js";
import { canonicalJson, type Json, structured } from "../../../core/model/index.js";
import type { Verdict } from "./evaluator.js";

export const pathOption = z.string().min(1).optional().describe("A field of the output, such as items.0.text.");

/** Judges the trace's output, or the field of it at `path`. */
export function withOutput(trace: Trace, path: string | undefined, judge: (value: Json) => Verdict): Verdict {
  let value = trace.output;
  for (const key of path?.match(/[^.[\]]+/g) ?? []) {
    const holder = structured(value);
    if (typeof holder !== "object" || holder === null || !Object.hasOwn(holder, key)) {
      return { passed: false, reason: `The output has no field ${path}.` };
    }
    value = (holder as Record<string, Json>)[key] ?? null;
  }
  return judge(value);
}

/** A value as the text checks see it. */
export function textOf(value: Json): string {
  if (value === null) return "";
  return (typeof value === "string" ? value : canonicalJson(value)).normalize("NFC");
}
