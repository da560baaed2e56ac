import { payloadsOf, type Step, UnpackError, type Unpacker } from "../../core/history/index.js";
import { isJsonObject, type Json } from "../../core/model/index.js";

/** What is wrong with one of a step's payloads. */
export interface PayloadFault {
  field: string;
  reason: string;
}

/** Unpacks a step's payloads in place, or only those in `fields`. A payload that is at fault stays as it was. */
export function unpackStep(step: Step, unpacker: Unpacker, fields?: string[]): PayloadFault[] {
  const faults: PayloadFault[] = [];
  const payloads = payloadsOf(step);
  for (const field of fields ?? Object.keys(payloads)) {
    try {
      unpacker.unpackInto(step, field, payloads[field] as Json);
    } catch (error) {
      if (!(error instanceof UnpackError)) throw error;
      faults.push({ field, reason: error.message });
    }
  }
  const field = "attributes" in step ? "attributes" : "metadata";
  return isJsonObject(Reflect.get(step, field)) ? faults : [...faults, { field, reason: "it must be an object" }];
}
