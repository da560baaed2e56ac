import { CUT_PREFIX, isJsonObject, type Json, type JsonObject, structured } from "../../../core/model/index.js";
import {
  type Answers,
  beginRedaction,
  createRedactor,
  REDACTED,
  type Redactor,
} from "../../../core/redaction/index.js";
import type { InterceptedCall } from "../tracing/interceptor.js";
import type { RecordedCall } from "./cassette.js";

const MARKER = /\[REDACTED[^\][]{0,80}\]/g;

/** What a client adds to a message or leaves out of it without changing what the model is told. */
function essentials(message: Json): Json {
  if (!isJsonObject(message)) return message;
  const { role, content, name, toolCalls, toolCallId, attachments } = message;
  const fields = Object.entries({
    role,
    content,
    toolCalls,
    toolCallId,
    attachments,
    ...(role !== "tool" && { name }),
  });
  const isEmpty = (value: Json | undefined) => (value ?? "") === "" || (Array.isArray(value) && value.length === 0);
  return Object.fromEntries(fields.filter(([, value]) => !isEmpty(value))) as JsonObject;
}

/**
 * Puts a request in the form in which it is compared. Recorded and live ones are both masked strictly, whatever mode
 * either was made in, so a cassette matches on a machine that has neither the secrets nor the fingerprint key.
 * One normaliser takes the calls of one run, in order.
 */
export function createNormaliser(ignore: readonly (string | RegExp)[]) {
  const strict = createRedactor();
  const ignored = ignore.map((one) => new RegExp(one, `${typeof one === "string" ? "" : one.flags.replace("g", "")}g`));
  const messagesByText = new Map<string, Json>();

  function level(value: Json): Json {
    // JSON in a string is compared as data, since its spacing is not the agent's behaviour.
    const parsed = structured(value);
    if (typeof parsed === "string") {
      return ignored.reduce((text, pattern) => text.replace(pattern, "[IGNORED]"), parsed.replace(MARKER, REDACTED));
    }
    if (Array.isArray(parsed)) return parsed.map(level);
    if (!isJsonObject(parsed)) return parsed;
    return Object.fromEntries(
      Object.entries(parsed).map(([key, member]) => [key.replace(MARKER, REDACTED), level(member)]),
    );
  }

  // A message is masked by itself below, where a bare answer would not be known for one.
  const answers = beginRedaction(strict).hearsay?.blank() as Answers;

  return ({ kind, input: given, model }: InterceptedCall, redactor: Redactor = strict): Json => {
    if (isJsonObject(given) && Array.isArray(given.messages)) answers.read([given.messages]);
    const input = answers.mask(given);
    const normalise = (value: Json) => level(strict(redactor(value)));
    if (kind !== "llm" || !isJsonObject(input) || !Array.isArray(input.messages)) return normalise(input ?? {});
    const { messages, ...settings } = input;
    const normaliseMessage = (message: Json) => {
      const text = JSON.stringify(message);
      const normalised = messagesByText.get(text) ?? normalise(essentials(message));
      messagesByText.set(text, normalised);
      return normalised;
    };
    return {
      ...(normalise({ ...(model && { model }), ...settings }) as JsonObject),
      messages: messages.map(normaliseMessage),
    };
  };
}

/** Whether two normalised values are equal, as far as the recorded one was kept. */
export function fits(recorded: Json | undefined, live: Json | undefined): boolean {
  if (recorded === live) return true;
  if (typeof recorded === "string") {
    const cut = recorded.indexOf(CUT_PREFIX);
    return cut >= 0 && (typeof live !== "string" || live.startsWith(recorded.slice(0, cut).replace(/[…\s]+$/, "")));
  }
  if (Array.isArray(recorded) && Array.isArray(live)) {
    const cut = recorded.findIndex((item) => typeof item === "string" && item.startsWith(CUT_PREFIX));
    if (cut < 0 && recorded.length !== live.length) return false;
    return recorded.every((item, index) => (cut >= 0 && index >= cut) || fits(item, live[index]));
  }
  if (!isJsonObject(recorded) || !isJsonObject(live)) return false;
  const keys = Object.keys(recorded);
  return keys.length === Object.keys(live).length && keys.every((key) => fits(recorded[key], live[key]));
}

/** A MockLLM with no name of its own stands in for any model. */
const namesModel = ({ model }: JsonObject) => typeof model === "string" && model !== "mock";

/** Two normalised requests without what one side says nothing about: the model, or a partial recording's settings. */
export function comparedParts({ kind, partial }: RecordedCall, recorded: Json, live: Json): [Json, Json] {
  if (!isJsonObject(recorded) || !isJsonObject(live)) return [recorded, live];
  const skipsModel = kind === "llm" && !(namesModel(recorded) && namesModel(live));
  const isCompared = ([key]: [string, Json]) =>
    !(key === "model" && skipsModel) && (!partial || Object.hasOwn(recorded, key));
  const partOf = (request: JsonObject) => Object.fromEntries(Object.entries(request).filter(isCompared));
  return [partOf(recorded), partOf(live)];
}
