import type { LLMClient, Message } from "../../../core/model/index.js";
import { wrapLLM } from "../../../sdk/src/index.js";

/** The name of its calls in a cassette. */
export const SIMULATED_USER = "simulated user";

const DONE = "[DONE]";

/** What a model that plays the user says next, or undefined when it has nothing more to ask. */
export async function nextUserMessage(client: LLMClient, instructions: string, history: Message[]) {
  const role = [
    "You play a person who is talking to an assistant, in order to test it. Write only that person's next message.",
    `About this person:\n${instructions}`,
    `Give details when asked, and invent none. When they have what they came for, or clearly cannot get it, write only ${DONE}.`,
  ];
  // The model is the speaker here, so the two sides change places.
  const seenByUser = history
    .filter((message) => message.role === "user" || message.role === "assistant")
    .map(({ role, content }): Message => ({ role: role === "user" ? "assistant" : "user", content: content || "…" }));
  const messages: Message[] = [
    { role: "system", content: role.join("\n\n") },
    { role: "user", content: "(The assistant is waiting for you.)" },
    ...seenByUser,
  ];
  // Wrapped, so that the case's cassette records and replays the user too.
  const text = (await wrapLLM(client, { name: SIMULATED_USER }).complete({ messages })).content?.trim();
  if (!text) throw new Error("The model that plays the user gave an empty reply.");
  return text.includes(DONE) ? undefined : text;
}
