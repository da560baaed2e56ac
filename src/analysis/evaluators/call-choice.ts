import { z } from "zod";
import { type Call, succeeded } from "../../../core/conversation/index.js";
import type { Trace } from "../../../core/model/index.js";
import { conversationOf } from "../conversation.js";
import { listOption } from "./evaluator.js";

export const toolNames = listOption(z.string().min(1));

export const callChoiceOptions = {
  only: toolNames.optional().describe("Look at calls to these tools alone."),
  successful_only: z.boolean().default(false).describe("Pass over calls that threw or returned an error."),
};

/** The tool calls that this run made, in order. A call that the model asked for and nothing ran is not one. */
export function toolCallsMade(trace: Trace): Call[] {
  const wasMade = ({ span, result }: Call) => (span ? span.kind === "tool_call" : result !== undefined);
  return conversationOf(trace).calls.filter((call) => !call.inherited && wasMade(call));
}

export function chosenCalls(calls: Call[], choice: { only?: string[] | undefined; successful_only: boolean }): Call[] {
  return calls.filter(
    (call) => (choice.only?.includes(call.name) ?? true) && (!choice.successful_only || succeeded(call)),
  );
}
