import type { Message, ToolCall } from "../model/index.js";

/** A turn's calls under each key by which a result may ask for one, the earliest last. */
function indexCalls(calls: ToolCall[]): Map<string, ToolCall[]> {
  const index = new Map<string, ToolCall[]>();
  for (const call of calls.toReversed()) {
    const id = call.id ? `id ${call.id}` : "no id";
    for (const key of [`${id}\nname ${call.name}`, id, `name ${call.name}`, "any"]) {
      const listed = index.get(key) ?? [];
      listed.push(call);
      index.set(key, listed);
    }
  }
  return index;
}

function keysOf({ toolCallId, name }: Message): string[] {
  if (!toolCallId) return name ? [`name ${name}`] : ["any"];
  return [`id ${toolCallId}\nname ${name}`, `id ${toolCallId}`, `no id\nname ${name}`, "no id"];
}

/**
 * The tool message that answers each call. Ids may repeat or be missing, so a result goes to the first unanswered call
 * that fits it in the latest turn, and only by its id to a call of an earlier turn.
 */
export function pairResults(messages: Message[]): Map<ToolCall, Message> {
  const results = new Map<ToolCall, Message>();
  const everyTurn = new Map<string, ToolCall[]>();
  let latestTurn = indexCalls([]);

  const take = (calls: ToolCall[] | undefined) => {
    let call = calls?.pop();
    while (call && results.has(call)) call = calls?.pop();
    return call;
  };
  const callFor = (result: Message) =>
    keysOf(result).reduce<ToolCall | undefined>((found, key) => found ?? take(latestTurn.get(key)), undefined) ??
    (result.toolCallId ? take(everyTurn.get(result.toolCallId)) : undefined);

  for (const message of messages) {
    const answered = message.role === "tool" ? callFor(message) : undefined;
    if (answered) results.set(answered, message);
    if (message.role !== "assistant" || !message.toolCalls) continue;
    latestTurn = indexCalls(message.toolCalls);
    for (const call of message.toolCalls.toReversed()) {
      const sameId = everyTurn.get(call.id) ?? [];
      sameId.push(call);
      everyTurn.set(call.id, sameId);
    }
  }
  return results;
}
