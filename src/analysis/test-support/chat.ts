import type { Json, Trace } from "../../../core/model/index.js";
import { decodeTranscript } from "../../formats/transcript.js";
import { type AnalyseOptions, analyse } from "../analyse.js";
import { analysisSettingsSchema } from "../settings.js";
import { type Finding, uncheckedText } from "../summary.js";

export interface Use {
  name: string;
  args: unknown;
  /** An `Error` is thrown by the tool. Undefined leaves the call without a result. */
  result: unknown;
}

/** One part of a conversation, which can be played as a transcript or through the SDK. */
export type Part = { role: "system" | "user" | "assistant"; content: string | null; finish_reason?: string } | Use[];

export const system = (content: string): Part => ({ role: "system", content });
export const user = (content: string): Part => ({ role: "user", content });
export const says = (content: string | null, finish_reason?: string): Part => ({
  role: "assistant",
  content,
  ...(finish_reason && { finish_reason }),
});
/** The model asks for a tool, which answers. Join several with `together` for calls made in one step. */
export const uses = (name: string, args: unknown, result?: unknown): Use[] => [{ name, args, result }];
export const together = (...calls: Use[][]): Use[] => calls.flat();
export const times = (count: number, ...parts: Part[]): Part[] => Array.from({ length: count }, () => parts).flat();

export const asText = (value: unknown) =>
  value instanceof Error ? value.message : typeof value === "string" ? value : JSON.stringify(value);

export function messagesOf(parts: Part[]): Json[] {
  return parts.flatMap((part, at): any[] => {
    if (!Array.isArray(part)) return [part];
    const calls = part.map(({ name, args }, nth) => ({
      id: `call_${at}_${nth}`,
      type: "function",
      function: { name, arguments: asText(args) },
    }));
    const results = part.flatMap(({ result }, nth) =>
      result === undefined
        ? []
        : { role: "tool", tool_call_id: calls[nth]!.id, content: asText(result), is_error: result instanceof Error },
    );
    return [{ role: "assistant", content: null, tool_calls: calls }, ...results];
  });
}

export const chat = (...parts: Part[]): Trace => decodeTranscript({ id: "t", messages: messagesOf(parts) }, { now: 0 });

/** A transcript in which the model was offered these tools, given by name with the schema of their arguments. */
export function chatWithTools(schemas: Record<string, object>, ...parts: Part[]): Trace {
  const tools = Object.entries(schemas).map(([name, parameters]) => ({
    type: "function",
    function: { name, parameters },
  }));
  return decodeTranscript({ id: "t", tools: tools as Json, messages: messagesOf(parts) }, { now: 0 });
}

/** The same, with tools that are given by name with their description. */
export function chatWithDescribed(descriptions: Record<string, string>, ...parts: Part[]): Trace {
  const tools = Object.entries(descriptions).map(([name, description]) => ({ name, description }));
  return decodeTranscript({ id: "t", tools, messages: messagesOf(parts) }, { now: 0 });
}

export const settings = (given: object): AnalyseOptions => ({ settings: analysisSettingsSchema.parse(given) });

/** A detector that fails finds nothing, which must not pass for a clean run. */
export function findings(trace: Trace, options?: AnalyseOptions): Finding[] {
  const { findings, unchecked = [] } = analyse(trace, options).summary;
  if (unchecked.some(({ failed }) => failed)) throw new Error(unchecked.map(uncheckedText).join("\n"));
  return findings;
}

/** The errors and warnings, as `error loop`. */
export const alarms = (trace: Trace, options?: AnalyseOptions): string[] =>
  findings(trace, options).flatMap(({ severity, detector }) => (severity === "info" ? [] : `${severity} ${detector}`));

/** Helpers for the tests of one detector. */
export function testing(detector: string) {
  const found = (trace: Trace, options?: AnalyseOptions) =>
    findings(trace, options).filter((finding) => finding.detector === detector);
  const severities = (trace: Trace, options?: AnalyseOptions) => found(trace, options).map(({ severity }) => severity);
  /** Why it could not judge the run. */
  const gap = (trace: Trace, options?: AnalyseOptions) =>
    analyse(trace, options).summary.unchecked?.find((each) => each.detector === detector)?.reason;
  return { found, severities, gap };
}
