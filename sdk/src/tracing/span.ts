import { ATTRIBUTE, canonicalJson, isJsonObject, type SpanKind } from "../../../core/model/index.js";
import { type Context, type CurrentRun, currentContext, enterContext, isRecording, moveTo } from "./context.js";
import { fromExactJson, toExactJson } from "./exact-json.js";
import { inertSpan } from "./inert-span.js";
import { askToRun, callOrReplay } from "./intercepted-call.js";
import type { Outcome } from "./interceptor.js";
import { askedKind, kindOrCustom } from "./kinds.js";
import type { LiveSpan, SessionSpanOptions, SpanFunction, SpanOptions } from "./live.js";
import { OpeningBlock } from "./opening-block.js";
import { RecordingSpan, type SpanStart } from "./recording-span.js";
import { callInSpan } from "./span-call.js";
import { toJson } from "./to-json.js";

type Callback = (span: LiveSpan) => unknown;

/** Sorts `(options?, callback?)`, where the options may be left out. Given last, as to `wrapTool`, they count too. */
export function optionsAndCallback<Options extends object, Fn extends (...args: never[]) => unknown>(
  second: Options | Fn | null | undefined,
  third: Fn | undefined,
): [Partial<Options>, Fn | undefined] {
  return typeof second === "function"
    ? [(third as Partial<Options> | undefined) ?? {}, second as Fn]
    : [second ?? {}, third];
}

function spanFunction(defaultKind: SpanKind, recorder?: CurrentRun): SpanFunction<SessionSpanOptions> {
  function open(name: string, second?: SessionSpanOptions | Callback, third?: Callback): unknown {
    const [options, fn] = optionsAndCallback<SessionSpanOptions, Callback>(second, third);
    const ambient = currentContext();
    const parent = parentContext(ambient, options.parent, recorder);
    const kind = kindOrCustom(askedKind(options, defaultKind));
    const isIntercepted = kind === "tool_call" && parent.interceptors.length > 0;
    if (!parent.recorder && !isIntercepted && !(parent.scope && (kind === "tool_call" || kind === "llm_call"))) {
      return fn ? fn(inertSpan(name, kind)) : inertSpan(name, kind);
    }
    const { input, model, signal, waitingFor } = options;
    const attributes = waitingFor ? { ...options.attributes, [ATTRIBUTE.waitingFor]: waitingFor } : options.attributes;
    const span = new RecordingSpan({ kind, name, input, attributes, model, signal }, parent);
    if (fn) return isIntercepted ? callToolBlock(span, fn) : callInSpan(span, fn, undefined, [span]);
    if (isIntercepted) askToRun(span, parent.interceptors, false);
    span.enteredFrom(ambient, new OpeningBlock(open));
    enterContext(span.context);
    return span;
  }
  return open as SpanFunction<SessionSpanOptions>;
}

/** A callback may set its span's output to something other than what it returns, and a replay gives both again. */
function callToolBlock(span: RecordingSpan, fn: Callback): unknown {
  const keep = (outcome: Outcome, settled: unknown): Outcome => {
    if (outcome.error || outcome.isVoid || outcome.delivery?.endsWith("iterator")) return outcome;
    const isOutput = canonicalJson(toJson(settled)) === canonicalJson(span.output);
    return isOutput ? outcome : { ...outcome, wire: { returned: toExactJson(settled, span.keepsBytes) } };
  };
  const revive = ({ output, isVoid, wire }: Outcome) => {
    span.output = fromExactJson(output);
    return isVoid ? undefined : fromExactJson(isJsonObject(wire) ? wire.returned : output);
  };
  return callOrReplay({ span, fn, self: undefined, args: [span], keep, revive });
}

function parentContext(ambient: Context, parent: LiveSpan | null | undefined, recorder?: CurrentRun): Context {
  if (parent?.isRecording) return moveTo(ambient, (parent as RecordingSpan).context);
  const run = recorder ?? ambient.recorder;
  return run && (parent === null || run !== ambient.recorder) ? moveTo(ambient, run.context) : ambient;
}

/** Records a block of code as a span of the current run, and returns what the callback returns. */
export const span: SpanFunction<SpanOptions> = spanFunction("custom");

export function sessionSpan(recorder: CurrentRun): SpanFunction<SessionSpanOptions> {
  return spanFunction("tool_call", recorder);
}

/** Opens a span that the caller must end. Undefined where nothing records, so that the caller can skip its work. */
export function startSpan(start: SpanStart, parent: Context = currentContext()): RecordingSpan | undefined {
  return isRecording(parent) ? new RecordingSpan(start, parent) : undefined;
}
