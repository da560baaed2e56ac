import { isJsonObject, type Json, type JsonObject } from "../../../core/model/index.js";
import type { InterceptedCall, Outcome } from "../tracing/interceptor.js";
import { namesTool } from "./tool-names.js";

/** What a tool gives for a call that the cassette lacks. */
export interface StandIn {
  tool: string;
  /** Only for calls that have these arguments, among others. */
  arguments?: JsonObject | undefined;
  result?: Json | undefined;
  /** The message of an error that it throws instead. */
  error?: string | undefined;
}

function includes(given: Json | undefined, wanted: Json): boolean {
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(given) && given.length === wanted.length && wanted.every((one, at) => includes(given[at], one))
    );
  }
  if (!isJsonObject(wanted)) return given === wanted;
  return isJsonObject(given) && Object.entries(wanted).every(([key, one]) => includes(given[key], one));
}

/** From the first stand-in that fits. */
export function standInFor({ kind, name, input }: InterceptedCall, standIns: readonly StandIn[]): Outcome | undefined {
  const fits = (one: StandIn) => namesTool(one.tool, name) && (!one.arguments || includes(input ?? {}, one.arguments));
  const found = kind === "tool" ? standIns.find(fits) : undefined;
  if (!found) return undefined;
  const { result = null, error } = found;
  if (error !== undefined) return { output: null, error: { type: "Error", message: error }, told: error };
  // Text is for the model as it is, since a tool's own conversion, such as MCP's, may take only the real shape.
  return { output: result, ...(typeof result === "string" && { told: result }) };
}
