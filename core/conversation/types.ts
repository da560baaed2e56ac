import type { Json, Message, RecordedRequest, RecordedResponse, Span, Trace } from "../model/index.js";
import type { Prevention } from "./prevention.js";

export type Path = (string | number)[];

/**
 * Where a value stands. `path` starts at the span, or at the trace when `spanId` is null. On a model call it follows
 * what `readRequest` and `readResponse` return: `["input", "messages", 3, "content"]`.
 */
export interface Place {
  spanId: string | null;
  path: Path;
  /** Start and end, in UTF-16 units, within the string at `path`. Absent when the whole value is meant. */
  range?: [number, number];
}

export interface NewMessage {
  /** Its position in the request. */
  index: number;
  message: Message;
  /** On a tool message: the call that it answers, where that is known. */
  call?: Call;
}

export interface ModelStep {
  kind: "model";
  /** Its position in `Conversation.steps`. */
  index: number;
  span: Span;
  /** Calls that continue one history share a number. A sub-agent has its own. */
  thread: number;
  /** The call whose history this one continues. */
  previous: ModelStep | undefined;
  /** Undefined where the span holds none that can be read. */
  request: RecordedRequest | undefined;
  response: RecordedResponse | undefined;
  /** The response's, or else the one that was set by hand on the span. */
  finishReason: string | undefined;
  /** What the request holds beyond the earlier call's request and reply. */
  newMessages: NewMessage[];
  /** The calls that the response asks the app to make. */
  calls: Call[];
  /** All that the model saw is recorded. */
  inputIsWhole: boolean;
  /** Earlier messages are missing: the provider keeps them or has summarised them, or they were not recorded. */
  lacksHistory: boolean;
}

/** A tool or a retrieval that was seen running. */
export interface ToolStep {
  kind: "tool";
  index: number;
  span: Span;
  call: Call;
}

/** Any other span, such as a hand-made step, an embedding, or a model span that only wraps another. */
export interface OtherStep {
  kind: "other";
  index: number;
  span: Span;
}

export type Step = ModelStep | ToolStep | OtherStep;

export interface Failure {
  /** The span ended in an error, or the tool returned something that reports one. */
  how: "threw" | "returned";
  message: string;
}

/** Tells what went wrong, where a result that did not throw reports a failure. `flagged`: its sender marked it as one. */
export type FailureReader = (call: Call, result: Json, flagged: boolean) => string | undefined;

/** One use of a tool, put together from the model's request, the tool's span and the message with its result. */
export interface Call {
  name: string;
  /** What the tool ran with or, if it has no span, what the model asked for. */
  arguments: Json;
  /** The model's request: entry `index` of that step's `toolCalls`. Absent when code or the provider made the call. */
  request?: { step: ModelStep; index: number; id: string; arguments: Json };
  /** For a tool that the provider defines: the model call that holds it. With no `request`, the provider ran it too. */
  builtIn?: { step: ModelStep; argumentsPlace: Place };
  /** Absent when the tool was not seen running. */
  span?: Span;
  /** Undefined when no result is recorded. */
  result?: Json;
  resultPlace?: Place;
  failure?: Failure;
  /** A guard kept it from running. It also has a `failure`, since the agent must answer for what was not done. */
  prevented?: Prevention;
  /**
   * The index of its own step, else of the step that asked for it or first showed it. Tools that the provider ran come
   * before that step's reply, at fractions just below its index.
   */
  position: number;
  /** Known only from the history that a model was sent, so it belongs to an earlier run. */
  inherited?: true;
  /**
   * An earlier run stopped at this call, and this model call is the first to be told how it went. Set where this run ran
   * it, and where it failed or was denied, so that this run's reply answers for it.
   */
  resumedIn?: ModelStep;
}

/** Text that the agent produced. */
export interface Reply {
  text: string;
  place: Place;
  /** The index of its step; the number of steps for the trace's own output. */
  position: number;
  /** Absent for the trace's own output. */
  step?: ModelStep;
}

export interface Conversation {
  trace: Trace;
  /** One for each span, in the trace's order. */
  steps: Step[];
  modelSteps: ModelStep[];
  /** In order of position. Retrievals are among them: see `span.kind`. */
  calls: Call[];
  /** In order. The trace's output is the last one, unless a model's reply already says the same. */
  replies: Reply[];
}
