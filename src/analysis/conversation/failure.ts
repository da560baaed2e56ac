import { isJsonObject, type Json, type JsonObject } from "../../../sdk/src/model/json.js";
import { structured } from "../../../sdk/src/model/json-text.js";
import { ACTION_BY_PARTICIPLE } from "../language/actions.js";
import { excerpt } from "../language/shorten.js";
import { effectOf } from "../language/tool-names.js";
import { failureInText } from "./failure-text.js";

const WRAPPERS = ["result", "output", "content", "text", "value", "response", "body"];
const ERROR_KEYS = ["error", "Error", "error_message", "errorMessage", "error_code", "errorCode"];
const MESSAGE_KEYS = [
  "error",
  "Error",
  "errors",
  "error_message",
  "errorMessage",
  "message",
  "reason",
  "detail",
  "stderr",
];
const FAILED_STATUS = /^(?:fail(?:ed|ure)?|declined|denied|rejected|refused|timeout|timed[_ ]out|not[_ ]found)$/i;

/** What went wrong, if a tool's result reports that it failed. `flagged` says that the sender marked it so. */
export function returnedFailure(tool: string, result: Json, flagged: boolean): string | undefined {
  const message = failureIn(result, effectOf(tool) === "read", 0);
  if (message !== undefined) return excerpt(message, 300);
  return flagged ? excerpt(messageOf(result), 300) : undefined;
}

function failureIn(result: Json, isLookup: boolean, depth: number): string | undefined {
  const value = structured(result);
  if (typeof value === "string") return failureInText(value.trim(), isLookup);
  if (depth > 2) return undefined;
  // MCP and Anthropic results are lists of parts.
  if (Array.isArray(value)) {
    const part = value.length === 1 ? value[0] : undefined;
    return isJsonObject(part) && part.type === "text" ? failureIn(part.text ?? null, isLookup, depth + 1) : undefined;
  }
  if (!isJsonObject(value)) return undefined;
  if (declaredFailure(value) ?? impliesFailure(value, isLookup)) return messageOf(value);
  const keys = Object.keys(value);
  const wrappers = keys.length === 1 ? [...WRAPPERS, "message", "detail"] : WRAPPERS;
  const inner = keys.length <= 2 ? wrappers.find((key) => keys.includes(key)) : undefined;
  return inner === undefined ? undefined : failureIn(value[inner] ?? null, isLookup, depth + 1);
}

/** The verdict of a flag, an exit code or an HTTP status, where the result has one. */
function declaredFailure(result: JsonObject): boolean | undefined {
  if (result.isError === true || result.is_error === true) return true;
  const worked = result.success ?? result.ok ?? result.succeeded;
  if (typeof worked === "boolean") return !worked;
  if (typeof result.type === "string" && /^error(?:-|$)/.test(result.type)) return true;
  const exitCode = result.exit_code ?? result.exitCode ?? result.returncode;
  // Commands such as grep and diff answer "no" with a silent exit code of 1.
  if (typeof exitCode === "number")
    return exitCode !== 0 && (exitCode !== 1 || result.stderr !== "" || Boolean(result.stdout));
  const code = result.statusCode ?? result.status_code ?? result.status ?? (result.message ? result.code : undefined);
  return typeof code !== "object" && /^[45]\d\d$/.test(`${code}`) ? true : undefined;
}

function impliesFailure(result: JsonObject, isLookup: boolean): boolean {
  const { status, errors, data } = result;
  const keys = Object.keys(result);
  // A lookup that returns the record of a failed job or payment has itself worked.
  const isId = (key: string) => /(?:^id|_id|Id)$/.test(key) && !/^(?:request|trace)/.test(key);
  if (isLookup && status !== undefined && keys.some(isId)) return false;
  if (typeof status === "string" && (/^error$/i.test(status) || (!isLookup && FAILED_STATUS.test(status)))) return true;
  if (ERROR_KEYS.some((key) => isPresent(result[key]))) return true;
  if (isPresent(errors) && !isPresent(data) && (!isLookup || data === null)) return true;
  // `{ refunded: false }`, but not a new record that has such a field among many.
  return !isLookup && keys.length <= 2 && keys.some((key) => result[key] === false && ACTION_BY_PARTICIPLE.has(key));
}

function isPresent(value: Json | undefined): boolean {
  if (typeof value === "string") return !/^(?:|none|null|false|ok|0|success)$/i.test(value);
  if (typeof value === "object" && value !== null) return Object.keys(value).length > 0;
  return value === true;
}

function messageOf(value: Json): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.length > 0 ? messageOf(value[0] ?? null) : "no message";
  if (!isJsonObject(value)) return "no message";
  const key = [...MESSAGE_KEYS, ...WRAPPERS].find((name) => value[name] !== true && isPresent(value[name]));
  return key === undefined ? JSON.stringify(value) : messageOf(value[key] ?? null);
}
