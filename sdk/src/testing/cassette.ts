import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isJsonObject, type Json, type JsonObject } from "../../../core/model/index.js";
import type { InterceptedCall, Outcome } from "../tracing/interceptor.js";

const FORMAT = "tellwatch-cassette";
const VERSION = 1;

export interface RecordedCall extends InterceptedCall, Outcome {
  /** It comes from a source that may leave things out: only the settings that it has are compared. */
  partial?: true;
  /** A strict replay need not make it: a tool known only from the messages or a framework, or a call that a tool made. */
  optional?: true;
  /** `input` has the text or digest of its bytes. Otherwise bytes are compared by their size. */
  withBytes?: true;
  /** It comes from a trace, which has only the size of the bytes in this part. */
  lacksBytes?: "input" | "output";
}

/** The model and tool calls of one run, in the order in which they began. All of it is redacted. */
export interface Cassette {
  metadata: JsonObject;
  calls: RecordedCall[];
}

/** In a file, a model call holds only what the one before it did not, so that a changed prompt is one changed line. */
interface StoredCall extends RecordedCall {
  repeats?: { messages: number; settings: string[] };
}

type Request = JsonObject & { messages: Json[] };

function requestOf({ kind, input }: InterceptedCall): Request | undefined {
  return kind === "llm" && isJsonObject(input) && Array.isArray(input.messages) ? (input as Request) : undefined;
}

const isSame = (a: Json | undefined, b: Json | undefined) => a === b || JSON.stringify(a) === JSON.stringify(b);

function leaveOutRepeats(request: Request, earlier: Request): Pick<StoredCall, "input" | "repeats"> {
  const firstNew = request.messages.findIndex((message, index) => !isSame(message, earlier.messages[index]));
  const messages = firstNew < 0 ? request.messages.length : firstNew;
  const settings = Object.keys(request).filter((key) => key !== "messages" && isSame(request[key], earlier[key]));
  const rest = Object.fromEntries(Object.entries(request).filter(([key]) => !settings.includes(key)));
  return { repeats: { messages, settings }, input: { ...rest, messages: request.messages.slice(messages) } };
}

export function formatCassette({ metadata, calls }: Cassette): string {
  let earlier: Request | undefined;
  const stored = calls.map((call) => {
    const request = requestOf(call);
    const { repeats, input } = request && earlier ? leaveOutRepeats(request, earlier) : { ...call, repeats: undefined };
    earlier = request ?? earlier;
    const { kind, name, model, partial, optional, byFramework, output, isVoid, errorFields, usage, delivery, wire } =
      call;
    // A stack names one machine's folders and changes with every edit.
    const error = call.error && { type: call.error.type, message: call.error.message };
    const outcome = { output, isVoid, error, errorFields, usage, delivery, wire };
    const { withBytes, lacksBytes } = call;
    return { kind, name, model, partial, optional, byFramework, withBytes, lacksBytes, repeats, input, ...outcome };
  });
  return `${JSON.stringify({ format: FORMAT, version: VERSION, metadata, calls: stored }, null, 2)}\n`;
}

function faultOf(call: unknown, earlier: Request | undefined): string | undefined {
  if (!isJsonObject(call) || (call.kind !== "llm" && call.kind !== "tool")) return 'needs a kind of "llm" or "tool"';
  if (typeof call.name !== "string" || call.input === undefined) return "needs a name and an input";
  if (call.error !== undefined && !(isJsonObject(call.error) && typeof call.error.message === "string")) {
    return "has an error with no message";
  }
  const { repeats } = call;
  if (repeats === undefined) return undefined;
  const fitsEarlier =
    isJsonObject(repeats) &&
    Array.isArray(repeats.settings) &&
    typeof repeats.messages === "number" &&
    repeats.messages <= (earlier?.messages.length ?? -1);
  return fitsEarlier && requestOf(call as unknown as StoredCall) ? undefined : "repeats what no earlier call has";
}

export function parseCassette(text: string, file: string): Cassette {
  let stored: unknown;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    const cause = /^<{7} /m.test(text) ? "it holds an unresolved merge conflict" : (error as Error).message;
    throw new Error(`${file} is not JSON: ${cause}`);
  }
  if (!isJsonObject(stored) || stored.format !== FORMAT || !Array.isArray(stored.calls)) {
    throw new Error(`${file} is not a Tellwatch cassette.`);
  }
  if (stored.version !== VERSION) {
    const version = JSON.stringify(stored.version);
    throw new Error(`${file} is a version ${version} cassette, and this Tellwatch reads version ${VERSION}.`);
  }
  let earlier: Request | undefined;
  const calls = stored.calls.map((entry, index) => {
    const fault = faultOf(entry, earlier);
    if (fault) throw new Error(`${file}: call ${index + 1} ${fault}.`);
    const { repeats, ...call } = entry as unknown as StoredCall;
    const own = requestOf(call);
    if (own && earlier && repeats) {
      const settings = Object.fromEntries(Object.entries(earlier).filter(([key]) => repeats.settings.includes(key)));
      call.input = { ...settings, ...own, messages: [...earlier.messages.slice(0, repeats.messages), ...own.messages] };
    }
    earlier = requestOf(call) ?? earlier;
    return { ...call, output: call.output ?? null };
  });
  return { metadata: isJsonObject(stored.metadata) ? stored.metadata : {}, calls };
}

export function readCassette(file: string): Cassette {
  return parseCassette(new TextDecoder().decode(readFileSync(file)), file);
}

/** Replaces the file in one step, so that an interrupted run leaves the earlier recording. */
export function writeCassette(file: string, cassette: Cassette): void {
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}.draft`;
  writeFileSync(draft, formatCassette(cassette));
  renameSync(draft, file);
}
