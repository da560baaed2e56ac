import { isEmbedding, REPLY_KEYS } from "../../../core/conversation/index.js";
import { MessageReader, readRequest, readResponse, standsForHistory } from "../../../core/dialects/index.js";
import { ATTRIBUTE, firstText, type RecordedRequest, type Span, valueAt } from "../../../core/model/index.js";
import { messagesInInput } from "../../../core/rules/index.js";
import type { LiveTrace } from "../tracing/live.js";
import { HistoryReader } from "./history-reader.js";
import type { Memory } from "./memory.js";

const EVERY_PART = ["calls", "user", "replies"] as const;

/** Keeps a conversation's memory abreast of a run's model calls and retrievals. It reads their spans only when asked. */
export class RunFollower {
  readonly history: HistoryReader;
  readonly #reader = new MessageReader();
  readonly #run: number;
  readonly #isFirstRun: boolean;
  readonly #inTool = new Set<string | null>();
  /** The model calls that talk with the user. */
  readonly #speaking = new Set<string | null>();
  #waiting: Span[] = [];
  #next = 0;
  #hasOpened = false;

  constructor(
    private readonly trace: LiveTrace,
    readonly memory: Memory,
  ) {
    this.history = new HistoryReader(memory);
    this.#isFirstRun = memory.ledger.run === 0;
    memory.ledger.nextRun();
    this.#run = memory.ledger.run;
  }

  /** Afterwards the ledger holds all that the run has seen, and stands at this run of the conversation. */
  catchUp(): void {
    const { spans, metadata } = this.trace;
    this.memory.ledger.resumeRun(this.#run, metadata);
    for (; this.#next < spans.length; this.#next++) this.#sort(spans[this.#next] as Span);
    if (this.#waiting.length > 0) {
      const someActs = this.#speaking.size === 0 && this.#waiting.some((span) => this.#acts(span));
      this.#waiting = this.#waiting.filter((span) => !this.#read(span, someActs));
    }
    if (!this.#hasOpened) this.#readInput();
  }

  /** For the conversation's later runs. */
  end(): void {
    this.catchUp();
    const { output } = this.trace;
    const reply = firstText(output, ...REPLY_KEYS.map((key) => valueAt(output, key)));
    if (reply && reply.trim() !== this.memory.ledger.talk.at(-1)?.prose.text.trim())
      this.memory.say("assistant", reply);
  }

  #sort(span: Span): void {
    const isInTool = this.#inTool.has(span.parentId);
    if (isInTool || span.kind === "tool_call") this.#inTool.add(span.id);
    // In a sub-agent's request, the message with the user's role is not the user's.
    if (span.kind === "retrieval" || (span.kind === "llm_call" && !isInTool && !isEmbedding(span)))
      this.#waiting.push(span);
  }

  #acts({ kind, input, output }: Span, request = readRequest(input, this.#reader)): boolean {
    return kind === "llm_call" && Boolean(request?.tools?.length || readResponse(output)?.toolCalls?.length);
  }

  /** False while the span has more to tell. A stream may still be open when its first tool starts. */
  #read(span: Span, someActs: boolean): boolean {
    const hasEnded = span.status !== "running";
    if (span.kind === "retrieval") {
      if (hasEnded) this.#readRetrieval(span);
      return hasEnded;
    }
    if (this.#speaking.has(span.parentId)) return true;
    if (!this.#speaking.has(span.id)) {
      const request = readRequest(span.input, this.#reader);
      if (!request?.messages.length || !this.#speaks(span, request, someActs)) return hasEnded;
      this.#readRequest(span, request);
    }
    const response = hasEnded ? readResponse(span.output) : undefined;
    if (response) this.history.readReply(response);
    return hasEnded;
  }

  /** Not so a call that only classifies a message or sums up a page. */
  #speaks(span: Span, request: RecordedRequest, someActs: boolean): boolean {
    if (span.attributes[ATTRIBUTE.partialInput] === true || this.#acts(span, request)) return true;
    return this.#speaking.size === 0 ? !someActs : this.history.continues(request.messages);
  }

  #readRequest({ id, attributes }: Span, { messages, tools }: RecordedRequest): void {
    const { memory } = this;
    const isRest = attributes[ATTRIBUTE.partialInput] === true;
    if (this.#isFirstRun && this.#speaking.size === 0) {
      const lacksHistory = isRest || messages.some(({ attachments }) => attachments?.some(standsForHistory));
      if (lacksHistory) memory.ledger.markIncomplete(...EVERY_PART);
      else memory.ledger.markWhole(...EVERY_PART);
    }
    this.#hasOpened = true;
    this.#speaking.add(id);
    memory.tools = tools ?? memory.tools;
    this.history.readRequest(messages, isRest);
  }

  #readRetrieval({ name, input, output, status }: Span): void {
    this.history.sawCall(name, input, undefined);
    this.memory.finish(this.memory.ledger.start(name, input ?? undefined), output, status !== "ok");
  }

  /** Until a model is called, the run's input is all that tells of the talk. */
  #readInput(): void {
    this.#hasOpened = true;
    const messages = messagesInInput(this.trace.input);
    const has = (role: string) => messages.some((message) => message.role === role);
    if (!has("user")) this.memory.ledger.markIncomplete("user");
    if (this.#isFirstRun && !has("assistant")) this.memory.ledger.markIncomplete("replies");
    if (messages.length > 0) this.history.readRequest(messages, false);
  }
}
