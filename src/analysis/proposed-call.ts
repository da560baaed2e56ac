import { BY_ARGUMENTS, pairResults, Requests } from "../../core/conversation/index.js";
import type { Json, JsonObject, Message, ToolCall } from "../../core/model/index.js";
import { type CompiledRule, judge, ledgerOf, type Verdict } from "../../core/rules/index.js";
import { decodeTranscript } from "../formats/transcript.js";
import { conversationOf } from "./conversation.js";

export interface Proposal {
  messages: Message[];
  call: { id?: string | undefined; name: string; arguments: Json };
  tools?: Json | undefined;
  metadata?: JsonObject | undefined;
}

/** The last reply's calls that have no result yet. The proposed call may be one of them. */
function openCalls(messages: Message[]): ToolCall[] {
  const last = messages.findLast(({ role }) => role !== "tool");
  const results = pairResults(messages);
  return last?.toolCalls?.filter((call) => !results.has(call)) ?? [];
}

/** Judges a call as the analysis would if it came next. Open calls that were asked for before it count as running. */
export function judgeProposal(rules: readonly CompiledRule[], proposal: Proposal, now: number): Verdict[] {
  const { messages, call, tools = null, metadata = {} } = proposal;
  const open = openCalls(messages);
  const isOpen = new Set(open);
  const settled = messages.map((message) =>
    message.toolCalls ? { ...message, toolCalls: message.toolCalls.filter((each) => !isOpen.has(each)) } : message,
  );
  // A transcript's messages are read from the request of the reply that follows them.
  const transcript = { id: "proposal", messages: [...settled, { role: "assistant", content: "" }], tools, metadata };
  const ledger = ledgerOf(conversationOf(decodeTranscript(transcript)));
  const requests = new Requests<ToolCall>();
  requests.ask(open);
  const own = requests.find(call, [["id"], ...BY_ARGUMENTS]);
  for (const other of own ? open.slice(0, open.indexOf(own)) : open) ledger.start(other.name, other.arguments);
  return judge(rules, ledger, { name: call.name, args: call.arguments, time: now });
}
