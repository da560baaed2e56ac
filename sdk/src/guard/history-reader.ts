import {
  BY_ARGUMENTS,
  BY_ARGUMENTS_ALONE,
  BY_ID,
  BY_NAME,
  cluesOf,
  Requests,
} from "../../../core/conversation/index.js";
import type { Json, Message, RecordedResponse, ToolCall } from "../../../core/model/index.js";
import { callKey, type Memory, textKey } from "./memory.js";

const SUREST_FIRST = [...BY_ID, ...BY_ARGUMENTS, ...BY_NAME, ...BY_ARGUMENTS_ALONE];
const MOST_WAITING = 256;

const isSame = (a: Message | undefined, b: Message | undefined) =>
  a === b || (a?.role === b?.role && a?.content === b?.content && a?.toolCallId === b?.toolCallId);

/** Adds to a conversation's memory what one run's model requests and replies tell, each thing once. */
export class HistoryReader {
  /** The last request, without its system messages, which may change from call to call. */
  #last: Message[] | undefined;
  /** How often that request holds each text and call. */
  #seen = new Map<string, number>();
  #inHistory = new Requests<ToolCall>();
  /** What this run's model has asked for, and no tool has been seen to run. */
  readonly #asked = new Requests<ToolCall>(MOST_WAITING);

  constructor(private readonly memory: Memory) {}

  /** Whether a request goes on with the talk that was read last. */
  continues(messages: Message[]): boolean {
    const opening = messages.find(({ role }) => role !== "system");
    return opening !== undefined && isSame(opening, this.#last?.[0]);
  }

  /** `isRest`: the provider keeps what came before these messages. */
  readRequest(request: Message[], isRest: boolean): void {
    const messages = request.filter(({ role }) => role !== "system");
    const last = this.#last;
    const shared = !isRest && last?.every((message, at) => isSame(message, messages[at])) ? last.length : 0;
    this.#last = messages;
    if (shared === 0) [this.#seen, this.#inHistory] = [new Map(), new Requests()];
    const lastAnswer = messages.findLastIndex(({ role }) => role !== "user");
    // The user may say the same thing twice, so the end of a request is new by its place and not by its words.
    let isFresh = shared > 0 || (isRest && last !== undefined);
    for (let at = shared; at < messages.length; at++) {
      if (at === lastAnswer + 1) isFresh ||= last === undefined || this.#isLastSaid(messages[lastAnswer]);
      this.#read(messages[at] as Message, isFresh);
    }
  }

  readReply({ content, toolCalls = [] }: RecordedResponse): void {
    if (content?.trim()) this.memory.say("assistant", content);
    this.#asked.ask(toolCalls);
  }

  /** Notes a call that was seen live. The model may have spelled its name and arguments otherwise than the tool. */
  sawCall(name: string, args: Json, id: string | undefined): void {
    const call = { id, name, arguments: args };
    this.memory.expect(this.#asked.take(call, SUREST_FIRST) ?? call);
  }

  #isLastSaid(message: Message | undefined): boolean {
    const said = this.memory.ledger.talk.at(-1);
    return said?.by === "agent" && said.prose.text.trim() === message?.content?.trim();
  }

  #isNew(key: string): boolean {
    const count = (this.#seen.get(key) ?? 0) + 1;
    this.#seen.set(key, count);
    return count > this.memory.countOf(key);
  }

  #read(message: Message, isFresh: boolean): void {
    const { role, content, toolCalls = [] } = message;
    if (role === "tool") {
      const call = this.#inHistory.take(cluesOf(message));
      if (call && this.#isNew(callKey(call))) this.memory.recall(call, message, !this.#asked.take(call, BY_ID));
      return;
    }
    this.#inHistory.ask(toolCalls);
    if (!content?.trim() || role === "system") return;
    if (this.#isNew(textKey(role, content)) || (isFresh && role === "user")) this.memory.say(role, content);
  }
}
