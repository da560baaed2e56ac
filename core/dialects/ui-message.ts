// The AI SDK's UI messages, which is how most apps built on it store their chats.
import { firstText, isJsonObject, type Json, type JsonObject, valueAt } from "../model/index.js";

/** A tool's part holds the call and, once there is one, the result. */
function toolOf(part: Json): JsonObject | undefined {
  const tool = valueAt(part, "toolInvocation") ?? part;
  if (!isJsonObject(tool) || tool.toolCallId === undefined || tool.state === undefined) return undefined;
  return { ...tool, toolName: firstText(tool.toolName, firstText(tool.type)?.replace(/^tool-/, "")) ?? null };
}

function modelParts(part: Json): Json[] {
  const tool = toolOf(part);
  if (!tool) return [part];
  const call = { ...tool, type: "tool-call" };
  if (tool.state === "output-error") return [call, { ...tool, type: "tool-error", error: tool.errorText ?? null }];
  if (valueAt(tool, "approval", "approved") === false) {
    const output = { type: "execution-denied", reason: valueAt(tool, "approval", "reason") ?? null };
    return [call, { ...tool, type: "tool-result", output }];
  }
  return "output" in tool || "result" in tool ? [call, { ...tool, type: "tool-result" }] : [call];
}

const startsStep = (part: Json) => valueAt(part, "type") === "step-start";

/** One UI message holds all the replies of a turn. Each as a message of its own; undefined for any other message. */
export function uiSteps({ role = null, parts }: JsonObject): JsonObject[] | undefined {
  if (!Array.isArray(parts) || !parts.some((part) => startsStep(part) || toolOf(part))) return undefined;
  const steps: Json[][] = [[]];
  for (const [index, part] of parts.entries()) {
    const followsTool = !toolOf(part) && toolOf(parts[index - 1] ?? null);
    if (startsStep(part) || followsTool) steps.push([]);
    if (!startsStep(part)) steps.at(-1)?.push(...modelParts(part));
  }
  return steps.filter((content) => content.length > 0).map((content) => ({ role, content }));
}
