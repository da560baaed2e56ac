import { MessageReader, readRequest, readResponse, standsForHistory } from "../dialects/index.js";
import { Histories } from "../history/index.js";
import type { Message, RecordedResponse, Span } from "../model/index.js";
import { ATTRIBUTE, addTo, CUT_PREFIX, firstText } from "../model/index.js";
import { hidesAResult } from "./built-in-calls.js";
import type { ModelStep, NewMessage } from "./types.js";

/** Of many calls that gave the same reply or opened alike, only this many recent ones are tried. */
const CANDIDATES = 16;
const FINISH_ATTRIBUTES = ["finish_reason", "finishReason", "stop_reason"];

/**
 * Finds the earlier model call that each one continues. The link is the earlier reply coming back in the history,
 * which survives a changed system prompt, a trimmed history and agents that run side by side.
 */
export class Threads {
  private readonly byReply = new Map<string, ModelStep[]>();
  private readonly byOpening = new Map<string, ModelStep[]>();
  /** Steps whose history has a part that we cannot read. */
  private readonly obscured = new Set<ModelStep>();
  /** Steps whose history has a part that stands for earlier messages. */
  private readonly compacted = new Set<ModelStep>();
  private readonly reader = new MessageReader();
  private readonly histories = new Histories();
  /** The length and last message of each step's history, which would be built anew if it were read. */
  private readonly ends = new Map<ModelStep, { length: number; last: Message | undefined }>();
  private count = 0;

  add(span: Span, index: number): ModelStep {
    const request = readRequest(span.input, this.reader);
    const response = readResponse(span.output);
    const messages = request?.messages ?? [];
    if (request && request !== span.input) this.histories.hold(request, "messages", messages);
    const opening = messages.find((message) => message.role !== "system");
    const previous = this.answeredIn(messages) ?? this.extendedBy(messages, opening);
    const newMessages = previous ? messagesAfter(previous, messages) : messages.map(numbered);
    const { obscured, compacted } = this.gapsAfter(previous, newMessages, response);
    const lacksHistory = compacted || span.attributes[ATTRIBUTE.partialInput] === true;
    // A history that opens with a result continues one that the provider keeps.
    const startsAtTheStart = messages.length > 0 && opening?.role !== "tool";
    const step: ModelStep = {
      kind: "model",
      index,
      span,
      thread: previous?.thread ?? this.count++,
      previous,
      request,
      response,
      finishReason: firstText(response?.finishReason, ...FINISH_ATTRIBUTES.map((key) => span.attributes[key])),
      newMessages,
      calls: [],
      inputIsWhole: startsAtTheStart && !obscured && !lacksHistory,
      lacksHistory,
    };
    this.ends.set(step, { length: messages.length, last: messages.at(-1) });
    if (obscured) this.obscured.add(step);
    if (compacted) this.compacted.add(step);
    if (opening) addTo(this.byOpening, opening.content ?? "", step);
    for (const key of response ? replyKeys(response) : []) addTo(this.byReply, key, step);
    return step;
  }

  private gapsAfter(previous: ModelStep | undefined, added: NewMessage[], response: RecordedResponse | undefined) {
    const wasAmong = (steps: Set<ModelStep>) => previous !== undefined && steps.has(previous);
    const readsMore = response?.attachments !== undefined && hidesAResult(response.attachments);
    return {
      obscured: wasAmong(this.obscured) || readsMore || added.some(({ message }) => isObscure(message)),
      compacted: wasAmong(this.compacted) || added.some(({ message }) => message.attachments?.some(standsForHistory)),
    };
  }

  private answeredIn(messages: Message[]): ModelStep | undefined {
    for (let index = messages.length - 1; index >= 0; index--) {
      const message = messages[index];
      if (message?.role !== "assistant" && message?.role !== "tool") continue;
      const steps = replyKeys(message)
        .map((key) => this.byReply.get(key))
        .find(Boolean)
        ?.slice(-CANDIDATES);
      if (steps) return steps.findLast((step) => this.isExtendedBy(step, messages)) ?? steps.at(-1);
    }
    return undefined;
  }

  private isExtendedBy(step: ModelStep, messages: Message[]): boolean {
    const { length = 0, last } = this.ends.get(step) ?? {};
    return length > 0 && sameMessage(last, messages[length - 1]);
  }

  /** For a retry, and for a history in which the reply was not recorded or was reworded. */
  private extendedBy(messages: Message[], opening: Message | undefined): ModelStep | undefined {
    const steps = opening && this.byOpening.get(opening.content ?? "");
    return steps?.slice(-CANDIDATES).findLast((step) => this.isExtendedBy(step, messages));
  }
}

const numbered = (message: Message, index: number): NewMessage => ({ index, message });

function replyKeys(reply: Message | RecordedResponse): string[] {
  if ("role" in reply && reply.role === "tool") return reply.toolCallId ? [`call ${reply.toolCallId}`] : [];
  if (reply.toolCalls?.length) return reply.toolCalls.map((call) => `call ${call.id || call.name}`);
  return reply.content ? [reply.content] : [];
}

function isObscure({ role, content, attachments }: Message): boolean {
  if (role === "assistant") return attachments !== undefined && hidesAResult(attachments);
  return Boolean(attachments?.length) || (content?.includes(CUT_PREFIX) ?? false);
}

function sameMessage(a: Message | undefined, b: Message | undefined): boolean {
  if (a === b) return true;
  return a !== undefined && b !== undefined && a.content === b.content && envelopeOf(a) === envelopeOf(b);
}

function envelopeOf({ role, toolCallId, toolCalls }: Message): string {
  return toolCallId ?? (toolCalls?.[0] ? `${toolCalls[0].id} ${toolCalls[0].name}` : role);
}

function messagesAfter(previous: ModelStep, messages: Message[]): NewMessage[] {
  const earlier = previous.request?.messages ?? [];
  let shared = 0;
  while (shared < earlier.length && sameMessage(earlier[shared], messages[shared])) shared++;

  let resent: Map<string | null, Message[]> | undefined;
  for (const message of earlier.slice(shared).reverse()) {
    resent ??= new Map();
    addTo(resent, message.content, message);
  }
  const fresh: NewMessage[] = [];
  for (let index = shared; index < messages.length; index++) {
    const message = messages[index] as Message;
    if (!takeSame(resent?.get(message.content), message) && !isEcho(message, previous.response)) {
      fresh.push({ index, message });
    }
  }
  return fresh;
}

function takeSame(messages: Message[] | undefined, message: Message): boolean {
  const at = messages?.findLastIndex((other) => sameMessage(other, message)) ?? -1;
  if (at >= 0) messages?.splice(at, 1);
  return at >= 0;
}

/** Some providers send one reply back as several messages, so any part of it counts. */
function isEcho({ role, content, toolCalls, attachments }: Message, response: RecordedResponse | undefined): boolean {
  if (role !== "assistant" || !response || attachments?.some(standsForHistory)) return false;
  const call = toolCalls?.[0];
  if (call) return response.toolCalls?.some(({ id, name }) => name === call.name && (id === call.id || !id)) ?? false;
  return (content ?? "").trim() === (response.content ?? "").trim() || !content;
}
