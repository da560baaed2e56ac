// Tools that a provider defines: web search, code execution, remote MCP servers, the shell. Their parts stay among a
// message's attachments as they came, since they must go back to the provider unchanged, and are read as calls here.
import { firstText, isJsonObject, type Json, type JsonObject, structured, valueAt } from "../model/index.js";
import { idOf, isFlaggedAsError } from "./parts.js";

/** A value, and the keys that lead to it from its part. */
export interface Member {
  value: Json;
  path: string[];
}

export interface BuiltInResult extends Member {
  /** What reports a failure, where the provider says that there was one. */
  error?: Json | undefined;
  /** The model read more than this, such as the pages that a search found. */
  isPartial: boolean;
}

/** A call, its result, or both. Parts with one id belong together. */
export interface BuiltInPart {
  id: string;
  call?: { name: string; arguments: Member /** The app may be the one to run it. */; mayBeLocal?: boolean };
  result?: BuiltInResult | undefined;
}

const LOCAL_TOOL = /^(?:shell|local_shell|computer|apply_patch|tool_search)$/;
const ARGUMENT_KEYS = ["arguments", "input", "args", "action", "actions", "operation", "queries", "code"];
const RESULT_KEYS = ["output", "outputs", "results", "result", "response", "content", "tools"];
/** Their results are encrypted, pictures, or no more than a list of links. */
const OPAQUE = /web_search|grounding|computer|image_generation|advisor/;

function memberOf(part: JsonObject, keys: string[], base: string[] = []): Member | undefined {
  const key = keys.find((each) => part[each] != null);
  return key === undefined ? undefined : { value: part[key] as Json, path: [...base, key] };
}

function argumentsOf(part: JsonObject, base: string[] = []): Member {
  const { value = null, path = base } = memberOf(part, ARGUMENT_KEYS, base) ?? {};
  return { value: structured(value), path };
}

/** A command that only answers "no", as grep does, exits with 1 and prints nothing. */
function isFailedCommand(command: Json): boolean {
  const code = valueAt(command, "outcome", "exit_code") ?? valueAt(command, "outcome", "exitCode") ?? 0;
  const printed = firstText(valueAt(command, "stderr"), valueAt(command, "stdout"));
  return valueAt(command, "outcome", "type") === "timeout" || (code !== 0 && (code !== 1 || printed !== undefined));
}

function errorOf(part: JsonObject, value: Json | undefined): Json | undefined {
  if (part.error && part.error !== true) return part.error;
  const command = Array.isArray(value) ? value.find(isFailedCommand) : undefined;
  if (command) return firstText(valueAt(command, "stderr"), valueAt(command, "stdout")) ?? command;
  if (/error/.test(firstText(valueAt(value, "type")) ?? "")) return valueAt(value, "error_code") ?? value;
  const state = firstText(part.status, part.outcome) ?? "";
  return isFlaggedAsError(part) || /failed|deadline/i.test(state) ? value || state || null : undefined;
}

function resultOf(part: JsonObject, tool: string, base: string[] = []): BuiltInResult {
  const given = tool === "image_generation" ? undefined : memberOf(part, RESULT_KEYS, base);
  const error = errorOf(part, given?.value);
  const shown = given ?? memberOf(part, ["error", "status"], base) ?? { value: null, path: base };
  return { ...shown, error, isPartial: error === undefined && (!given || OPAQUE.test(tool)) };
}

/** An item of the Responses API, such as `mcp_call` or `shell_call_output`. */
function readItem(item: JsonObject, type: string): BuiltInPart | undefined {
  const id = idOf(item.call_id, item.callId, type === "local_shell_call_output" ? item.id : undefined);
  const [, answered] = /^(.+?)(?:_call)?_(?:output|result)$/.exec(type) ?? [];
  if (answered) return { id: id ?? "", result: resultOf(item, answered) };
  const [, tool] = /^(.+)_call$/.exec(type) ?? [];
  if (!tool) return undefined;
  const call = { name: firstText(item.name) ?? tool, arguments: argumentsOf(item) };
  if (LOCAL_TOOL.test(tool)) return { id: id ?? "", call: { ...call, mayBeLocal: item.execution !== "server" } };
  const isRunning = /^(?:in_progress|calling|searching|interpreting|generating)$/.test(firstText(item.status) ?? "");
  return { id: idOf(item.id) ?? "", call, result: isRunning ? undefined : resultOf(item, tool) };
}

/** The Agents SDK keeps the provider's item beside its own, all but the output. */
function readHostedItem(item: JsonObject): BuiltInPart | undefined {
  const own = isJsonObject(item.providerData) ? item.providerData : {};
  const type = [own.type, item.name].map((each) => firstText(each) ?? "").find((each) => each.endsWith("_call"));
  if (!type) return undefined;
  const tool = type.replace(/_call$/, "");
  const call = { name: firstText(own.name) ?? tool, arguments: argumentsOf(own, ["providerData"]) };
  const result = resultOf(item, tool);
  return { id: idOf(item.id) ?? "", call, result: { ...result, error: errorOf(own, undefined) ?? result.error } };
}

/** OpenTelemetry's parts hold the provider's own fields under a key that repeats their type. */
function readServerPart(part: JsonObject, type: string): BuiltInPart {
  const [id, given] = [idOf(part.id) ?? "", part[type] ?? null];
  const fields = isJsonObject(given) ? given : {};
  const tool = firstText(fields.type, part.name) ?? "";
  const whole = { value: given, path: [type] };
  const result = resultOf(fields, tool, [type]);
  if (type === "server_tool_call_response") {
    return { id, result: result.value === null ? { ...result, ...whole, isPartial: OPAQUE.test(tool) } : result };
  }
  const name = firstText(fields.name, fields.tool_name, part.name) ?? tool;
  const args = argumentsOf(fields, [type]);
  // Many instrumentations record no response, so the call alone stands for one that ran.
  return { id, call: { name, arguments: args.value === null ? whole : args }, result };
}

function readGeminiPart(part: JsonObject): BuiltInPart | undefined {
  const code = memberOf(part, ["executableCode", "executable_code"]);
  if (code) return { id: "", call: { name: "code_execution", arguments: code } };
  const ran = memberOf(part, ["codeExecutionResult", "code_execution_result"]);
  if (isJsonObject(ran?.value)) return { id: "", result: resultOf(ran.value, "code_execution", ran.path) };
  const found = memberOf(part, ["groundingMetadata"]);
  if (!found) return undefined;
  const path = [...found.path, "webSearchQueries"];
  const call = { name: "web_search", arguments: { value: valueAt(part, ...path) ?? null, path } };
  return { id: "", call, result: { ...found, isPartial: true } };
}

/** Undefined for any other attachment. */
export function readBuiltInPart(part: Json): BuiltInPart | undefined {
  if (!isJsonObject(part)) return undefined;
  const type = firstText(part.type);
  if (type === undefined) return readGeminiPart(part);
  if (type === "hosted_tool_call") return readHostedItem(part);
  if (type === "server_tool_call" && type in part) return readServerPart(part, type);
  if (type === "server_tool_call_response") return readServerPart(part, type);

  // Anthropic's blocks, LangChain's standard ones, and the AI SDK's parts that are marked `providerExecuted`.
  const id = idOf(part.tool_use_id, part.toolCallId, part.tool_call_id, part.id) ?? "";
  const name = firstText(part.name, part.toolName);
  if (name && /^(?:\w+_tool_use|server_tool_call|tool-call)$/.test(type)) {
    return { id, call: { name, arguments: argumentsOf(part) } };
  }
  if (/_tool_result$|^server_tool_call_result$|^tool-(?:result|error)$/.test(type)) {
    return { id, result: resultOf(part, name ?? type) };
  }
  return readItem(part, type);
}

/** The part stands for history that the provider keeps, or has replaced by a summary. */
export function standsForHistory(part: Json): boolean {
  return /(?:^|\.)(?:compaction|item_reference)$/.test(firstText(valueAt(part, "kind"), valueAt(part, "type")) ?? "");
}
