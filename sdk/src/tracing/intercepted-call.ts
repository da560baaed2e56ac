import { isJsonObject, type JsonObject } from "../../../core/model/index.js";
import { fromExactJson } from "./exact-json.js";
import { type InterceptedCall, intercept, type Outcome, type Verdict } from "./interceptor.js";
import { hasMethod } from "./promises.js";
import type { RecordingSpan } from "./recording-span.js";
import { type AnyFunction, type CallHooks, callInSpan } from "./span-call.js";
import { fromSpanError } from "./span-error.js";
import { toJson } from "./to-json.js";

type Delivery = NonNullable<Outcome["delivery"]>;

/** For a call whose result is not simply its span's output. */
export interface ResultHooks {
  describe?: CallHooks["describe"];
  /** What to record, given what the call returned or threw. */
  keep?: (outcome: Outcome, settled: unknown, span: RecordingSpan) => Outcome;
  /** Turns a replayed outcome into what the call would have returned. A copy of its output by default. */
  revive?: (outcome: Outcome) => unknown;
  /** What is returned in place of a replayed failure or, with no outcome, a refusal. Undefined lets it be thrown. */
  recover?: (error: unknown, outcome: Outcome | undefined) => { result: unknown } | undefined;
}

export interface InterceptableCall extends ResultHooks {
  span: RecordingSpan;
  fn: AnyFunction;
  self: unknown;
  args: unknown[];
  byFramework?: boolean;
}

function interceptedCallOf({ kind, name, input, model }: RecordingSpan, byFramework = false): InterceptedCall {
  return {
    kind: kind === "llm_call" ? "llm" : "tool",
    name,
    input,
    ...(model && isJsonObject(input) && !input.model && { model }),
    ...(byFramework && { byFramework }),
  };
}

const cannotWait = ({ name }: RecordingSpan) =>
  new TypeError(`${name} was not called: it has to wait for a decision, and only an async function can.`);

/** Makes a model or tool call in its span, unless an interceptor answers or refuses it. */
export function callOrReplay(call: InterceptableCall): unknown {
  const { span, fn, self, args, describe } = call;
  const { interceptors } = span.context;
  if (interceptors.length === 0) return callInSpan(span, fn, self, args, describe && { describe });

  const verdict = intercept(interceptors, interceptedCallOf(span, call.byFramework), {
    span,
    exactInput: span.exactInput,
  });
  if (!("then" in verdict)) return carryOut(call, verdict);
  if (deliveryOf(fn) === "iterator") return carryOut(call, refusedMeanwhile(verdict, span));
  const result = verdict.then((settled) => carryOut(call, settled));
  if (deliveryOf(fn) !== "async-iterator") return result;
  return (async function* () {
    return yield* (await result) as AsyncGenerator;
  })();
}

function refusedMeanwhile(pending: Promise<Verdict>, span: RecordingSpan): Verdict {
  const record = (outcome: Outcome) => void pending.then((verdict) => verdict.record(outcome));
  return { refusal: { error: cannotWait(span) }, record, admit: undefined, inside: [] };
}

function carryOut(call: InterceptableCall, verdict: Verdict): unknown {
  const { span, fn, self, args, describe, keep } = call;
  const ended = (delivery: Delivery, settled: unknown) => {
    const { error, usage } = span;
    const output = span.exactOutput ?? span.output;
    const ending = error ? { error, ...fieldsOf(settled) } : settled === undefined && { isVoid: true as const };
    const outcome = { output, delivery, ...ending, ...(usage && { usage }) };
    verdict.record(verdict.replay ?? keep?.(outcome, settled, span) ?? outcome);
  };
  if (span.kind === "tool_call") span.interceptInside(verdict.inside);
  const isAnswered = verdict.replay || verdict.refusal;
  const made = isAnswered ? () => answer(call, verdict) : verdict.admit ? admitting(fn, verdict.admit) : fn;
  return callInSpan(span, made, self, args, { describe, ended });
}

function answer({ fn, revive, recover, byFramework }: InterceptableCall, { replay, refusal }: Verdict): unknown {
  const thrown =
    refusal ?? (replay?.error && { error: Object.assign(fromSpanError(replay.error), replay.errorFields) });
  const recovered = thrown && recover?.(thrown.error, replay);
  const failure = recovered ? undefined : thrown;
  let result = recovered?.result;
  if (replay && revive && !thrown) result = revive(replay);
  else if (replay && !recovered && !replay.isVoid) result = fromExactJson(replay.output);
  if (!byFramework) return deliver(replay?.delivery ?? deliveryOf(fn), result, failure);
  return deliveryOf(fn) === "async-iterator" ? streamOf(result, failure) : deliver("promise", result, failure);
}

/** A framework's tool that streams its progress gives its result last, or returns it. */
async function* streamOf(result: unknown, failure: { error: unknown } | undefined) {
  if (failure) throw failure.error;
  yield result;
  return result;
}

function admitting(fn: AnyFunction, admit: NonNullable<Verdict["admit"]>): AnyFunction {
  const admitted = (reply: unknown) => {
    admit(toJson(reply));
    return reply;
  };
  return function (this: unknown, ...args) {
    const reply: unknown = Reflect.apply(fn, this, args);
    return hasMethod(reply, "then") ? (reply as PromiseLike<unknown>).then(admitted) : admitted(reply);
  };
}

/** For a tool whose function is out of reach, so that it can only be let run or refused. Throws or rejects to refuse. */
export function askToRun(span: RecordingSpan, chain: RecordingSpan["context"]["interceptors"], canWait: boolean) {
  const decide = ({ replay, refusal, record }: Verdict): void => {
    span.onEnd = () => record({ output: span.output, ...(span.error && { error: span.error }) });
    if (!replay && !refusal) return;
    const error = refusal
      ? refusal.error
      : new Error(`${span.name} was not called, and its result cannot be replayed.`);
    span.end({ error });
    throw error;
  };
  const verdict = intercept(chain, interceptedCallOf(span), { span, cannotReplay: true });
  if (!("then" in verdict)) return decide(verdict);
  return canWait ? verdict.then(decide) : decide(refusedMeanwhile(verdict, span));
}

/** Read without running getters. Objects are left out, since an HTTP client's error holds its whole request. */
function fieldsOf(thrown: unknown): Pick<Outcome, "errorFields"> {
  if (typeof thrown !== "object" || thrown === null) return {};
  const fields = Object.entries(Object.getOwnPropertyDescriptors(thrown))
    .filter(([key, { enumerable }]) => enumerable && !["name", "message", "stack"].includes(key))
    .flatMap(([key, { value }]) => (["string", "number", "boolean"].includes(typeof value) ? [[key, value]] : []));
  return fields.length > 0 ? { errorFields: toJson(Object.fromEntries(fields)) as JsonObject } : {};
}

const DELIVERY_BY_FUNCTION_KIND = new Map<unknown, Delivery>([
  ["AsyncFunction", "promise"],
  ["GeneratorFunction", "iterator"],
  ["AsyncGeneratorFunction", "async-iterator"],
]);

function deliveryOf(fn: AnyFunction): Delivery {
  return DELIVERY_BY_FUNCTION_KIND.get(Reflect.get(fn, Symbol.toStringTag)) ?? "value";
}

function deliver(delivery: Delivery, result: unknown, failure: { error: unknown } | undefined): unknown {
  function* items() {
    if (Array.isArray(result)) yield* result;
    if (failure) throw failure.error;
  }
  async function* asyncItems() {
    yield* items();
  }
  if (delivery === "iterator") return items();
  if (delivery === "async-iterator") return asyncItems();
  if (delivery === "promise") return failure ? Promise.reject(failure.error) : Promise.resolve(result);
  if (failure) throw failure.error;
  return result;
}
