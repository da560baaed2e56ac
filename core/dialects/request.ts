import type { Message, RecordedRequest, ToolSpec } from "../model/index.js";
import {
  definedFields,
  firstText,
  isJsonObject,
  type Json,
  type JsonObject,
  structured,
  valueAt,
} from "../model/index.js";
import { MessageReader } from "./message-reader.js";
import { joined, readParts } from "./parts.js";

/** Other spellings of a recorded request's fields. */
const SPELLINGS = {
  history: ["contents", "input", "prompt"],
  system: ["system", "instructions", "system_instruction", "systemInstruction"],
  model: ["modelId", "model_name"],
  maxTokens: ["max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens"],
  tools: ["functions", "toolConfig"],
  responseFormat: ["response_format"],
  settings: ["config", "generationConfig", "generation_config", "inferenceConfig"],
};
const FOREIGN_KEYS = new Set(Object.values(SPELLINGS).flat());

/** Gemini writes a schema's types in capitals, which JSON Schema does not allow. */
function withLowerCaseTypes(schema: JsonObject): JsonObject {
  if (typeof schema.type !== "string" || schema.type === schema.type.toLowerCase()) return schema;
  return JSON.parse(JSON.stringify(schema).replace(/"type":"[A-Z]+"/g, (member) => member.toLowerCase()));
}

function readToolSpec(given: Json): ToolSpec[] {
  const raw = structured(given);
  if (!isJsonObject(raw)) return [];
  const members = raw.functionDeclarations ?? raw.function_declarations ?? (raw.type === "namespace" && raw.tools);
  if (Array.isArray(members)) return members.flatMap(readToolSpec);
  const tool = [raw.function, raw.custom, raw.toolSpec].find(isJsonObject) ?? raw;
  // A provider's built-in tool, such as `web_search`, has a type and no name.
  const name = firstText(tool.name, tool.type);
  if (name === undefined) return [];
  const schema = structured(
    tool.parameters ??
      tool.input_schema ??
      valueAt(tool, "inputSchema", "json") ??
      tool.inputSchema ??
      tool.parameters_json_schema ??
      tool.parametersJsonSchema ??
      null,
  );
  const parameters = isJsonObject(schema) ? withLowerCaseTypes(schema) : undefined;
  const hint = tool.readOnly ?? valueAt(tool.annotations ?? raw.annotations, "readOnlyHint");
  const readOnly = typeof hint === "boolean" ? hint : undefined;
  return [definedFields({ name, description: firstText(tool.description), parameters, readOnly })];
}

export function readToolSpecs(tools: Json | undefined): ToolSpec[] | undefined {
  if (!Array.isArray(tools)) return undefined;
  const specs = tools.flatMap(readToolSpec);
  return specs.length > 0 ? specs : undefined;
}

function isCanonicalTool(tool: Json): boolean {
  return (
    isJsonObject(tool) &&
    typeof tool.name === "string" &&
    (tool.parameters === undefined || isJsonObject(tool.parameters)) &&
    Object.keys(tool).every((key) => ["name", "description", "parameters", "readOnly"].includes(key))
  );
}

/** The system message for instructions that are given beside the history; an empty list when there are none. */
export function systemMessages(instructions: Json | undefined): Message[] {
  const content = joined(readParts(valueAt(instructions, "parts") ?? instructions).texts);
  return content ? [{ role: "system", content }] : [];
}

function readHistory(request: JsonObject, reader: MessageReader): Message[] | undefined {
  const given = request.messages ?? request.contents ?? request.input ?? request.prompt ?? null;
  if (typeof given !== "string") return reader.read(isJsonObject(given) ? [given] : given);
  // A hand-made `{ input, context }` is not a request: the model saw more than its `input`.
  const isRequest =
    Object.keys(request).length === 1 || ["messages", "model", ...SPELLINGS.system].some((key) => key in request);
  return isRequest ? [{ role: "user", content: given }] : undefined;
}

function normalised(request: JsonObject, history: Message[]): RecordedRequest {
  const nested = SPELLINGS.settings.map((key) => request[key]).find(isJsonObject);
  const fields = { ...nested, ...request };
  const first = (keys: string[]) => keys.map((key) => fields[key]).find((value) => value != null);
  const maxTokens = fields.maxTokens ?? first(SPELLINGS.maxTokens);
  const others = Object.entries(fields).filter(([key]) => !FOREIGN_KEYS.has(key));
  return definedFields({
    ...Object.fromEntries(others),
    messages: systemMessages(first(SPELLINGS.system)).concat(history),
    model: firstText(fields.model, first(SPELLINGS.model)),
    temperature: typeof fields.temperature === "number" ? fields.temperature : undefined,
    maxTokens: typeof maxTokens === "number" ? maxTokens : undefined,
    tools: readToolSpecs(fields.tools ?? fields.functions ?? valueAt(fields, "toolConfig", "tools")),
    responseFormat: fields.responseFormat ?? first(SPELLINGS.responseFormat),
  });
}

/** The request in an LLM span's input, in any provider's or framework's shape; undefined when it holds no messages. */
export function readRequest(input: Json, reader = new MessageReader()): RecordedRequest | undefined {
  if (typeof input === "string") return { messages: [{ role: "user", content: input }] };
  const messages = isJsonObject(input) ? readHistory(input, reader) : reader.read(input);
  if (!messages || !isJsonObject(input)) return messages && { messages };
  const isCanonical =
    messages === input.messages &&
    (input.tools === undefined || (Array.isArray(input.tools) && input.tools.every(isCanonicalTool))) &&
    !Object.keys(input).some((key) => FOREIGN_KEYS.has(key));
  return isCanonical ? (input as RecordedRequest) : normalised(input, messages);
}
