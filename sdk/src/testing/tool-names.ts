import { ownName, toolKey } from "../../../core/conversation/index.js";
import { isJsonObject, type Json } from "../../../core/model/index.js";
import { toolCallsIn } from "./playables.js";

/** Whether a name that a person gave means this tool. One with no server or namespace means that tool in any. */
export function namesTool(given: string, tool: string): boolean {
  return given === tool || (given === ownName(given) && toolKey(given) === toolKey(tool));
}

/** The Responses API asks for these with items of their own kinds. */
const BUILT_IN_CALL = /^(local_shell|shell|apply_patch|computer)_call$/;

/** The tools that a model's reply asks the app to run. */
export function toolsAskedFor(reply: Json): string[] {
  const items = isJsonObject(reply) && Array.isArray(reply.attachments) ? reply.attachments.filter(isJsonObject) : [];
  const builtIn = items.flatMap(({ type, call_id }) => {
    const wasRunByProvider = items.some((item) => item.call_id === call_id && item.type === `${type}_output`);
    return (!wasRunByProvider && BUILT_IN_CALL.exec(String(type))?.[1]) || [];
  });
  return [...new Set([...toolCallsIn(reply).map(({ name }) => name), ...builtIn])];
}
