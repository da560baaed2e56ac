import { toolKey } from "../../../core/conversation/index.js";
import type { Json, Message, ToolCall } from "../../../core/model/index.js";
import { canonicalJson, isJsonObject } from "../../../core/model/index.js";
import type { RecordedCall } from "./cassette.js";

/** A call that a cassette can answer. */
export interface Playable {
  call: RecordedCall;
  /** Counted from 1 over the cassette's calls. */
  step: number;
  /** The cassette has no such call, and holds its result only in the next request to the model. */
  isImplied?: true;
  /** That result, for any tool call. */
  told?: string;
  /** The other calls between the model's asking and its being told, which the tool may have made. */
  during?: Playable[];
  /** Those of them that were surely made inside a tool. */
  inner?: Playable[];
  /** The step of the model call that was told the result. */
  toldAt?: number;
}

interface Answer {
  asked: ToolCall;
  told: Message;
  /** The indexes of the model calls that asked and were told. */
  from: number;
  to: number;
}

const listOf = <Item>(holder: Json | undefined, key: string): Item[] =>
  isJsonObject(holder) && Array.isArray(holder[key]) ? (holder[key].filter(isJsonObject) as Item[]) : [];

export const toolCallsIn = (reply: Json | undefined): ToolCall[] =>
  listOf<ToolCall>(reply, "toolCalls").filter(({ name }) => typeof name === "string");

function answersIn(calls: RecordedCall[]): Answer[] {
  const waiting: Pick<Answer, "asked" | "from">[] = [];
  const answers: Answer[] = [];
  for (const [to, { kind, input, output }] of calls.entries()) {
    if (kind !== "llm") continue;
    const messages = listOf<Message>(input, "messages");
    const last = messages.findLastIndex(({ role }) => role === "assistant");
    const echoes = toolCallsIn(messages[last]);
    for (const told of messages.slice(last + 1).filter(({ role }) => role === "tool")) {
      const echo = echoes.find(({ id }) => id === told.toolCallId);
      const index = waiting.findLastIndex(
        ({ asked }) => asked.id === told.toolCallId && (!echo || echo.name === asked.name),
      );
      const [found] = index < 0 ? [] : waiting.splice(index, 1);
      // A framework repeats the arguments as it parsed them, which is also how it passes them to the tool.
      if (found) answers.push({ asked: echo ?? found.asked, told, from: found.from, to });
    }
    for (const asked of toolCallsIn(output)) waiting.push({ asked, from: to });
  }
  return answers;
}

/** A cassette's calls, and those of the tools that ran unseen when it was recorded, in order. */
export function playablesOf(calls: RecordedCall[]): Playable[] {
  const recorded: Playable[] = calls.map((call, index) => ({ call, step: index + 1 }));
  const implied: Playable[] = [];
  const paired = new Map<Playable, Answer>();
  for (const answer of answersIn(calls)) {
    const { asked, told, from, to } = answer;
    const alike = recorded
      .slice(from + 1, to)
      .filter((one) => one.call.kind === "tool" && !paired.has(one) && toolKey(one.call.name) === toolKey(asked.name));
    const found = alike.find(({ call }) => canonicalJson(call.input) === canonicalJson(asked.arguments)) ?? alike[0];
    const call = {
      kind: "tool",
      name: asked.name,
      input: asked.arguments,
      output: told.content,
      optional: true,
    } as const;
    const playable: Playable = found ?? { call, step: from + 1, isImplied: true };
    if (!found) implied.push(playable);
    if (typeof told.content === "string" && !(found && told.attachments)) playable.told = told.content;
    paired.set(playable, answer);
  }
  // A framework's tool is optional at any level, so it goes by the model call that asked for it.
  const isInner = (one: Playable) => (calls[paired.get(one)?.from ?? -1] ?? one.call).optional === true;
  for (const [playable, { from, to }] of paired) {
    playable.during = recorded.slice(from + 1, to).filter((other) => paired.get(other)?.from !== from);
    playable.inner = playable.during.filter(isInner);
    playable.toldAt = to + 1;
  }
  return [...recorded, ...implied].sort((a, b) => a.step - b.step);
}
