import { readResponse } from "../../../../core/dialects/index.js";
import type { Json, JsonObject, RecordedResponse } from "../../../../core/model/index.js";
import {
  asText,
  CUT_PREFIX,
  isJsonObject,
  mapMembers,
  parseJson,
  setMember,
  valueAt,
} from "../../../../core/model/index.js";
import type { Outcome } from "../../tracing/interceptor.js";
import { numberOf, objectOf, objectsOf } from "../fields.js";
import type { Protocol } from "./protocol.js";

// A provider's reply is kept as its difference from what `Protocol.render` makes of the recorded output, and where that
// needs the output's own words it points at them. So nothing is stored twice, and what is masked there is masked here.

type Recorded = Pick<Outcome, "output" | "usage">;

const WITHOUT = "$without";
const TEXT_KEYS = new Set([
  "text",
  "content",
  "refusal",
  "thinking",
  "reasoning",
  "reasoning_content",
  "output_text",
  "transcript",
]);
const TEXTS = ["content", "reasoning"] as const;
/** Arguments that are longer than this are kept without their own spacing, rather than twice. */
const LONGEST_REPEAT = 1000;
/** A reply repeats these parts of its request, which are large or private. A replay takes them from its own request. */
const REPEATED = ["instructions", "tools", "prompt", "metadata", "user", "safety_identifier", "prompt_cache_key"];

/** How models space the JSON of their arguments. */
const SPELLINGS: Record<string, (value: Json) => Json> = {
  value: (value) => value,
  compact: asText,
  spaced: (value) =>
    JSON.stringify(value, null, 1).replace(/(?<=[[{])\n *|\n *(?=[\]}])|(\n *)/g, (_, gap) => (gap ? " " : "")),
  indented: (value) => JSON.stringify(value, null, 2),
};

const isSame = (a: Json | undefined, b: Json | undefined) => a === b || JSON.stringify(a) === JSON.stringify(b);
const saidIn = (output: Json): RecordedResponse =>
  readResponse(output) ?? { content: output === null ? null : asText(output) };
const lineCount = (text: string) => text.split("\n").length;

/** Finds, for the parts of a reply in their order, where the recorded output has them. */
class Pointers {
  readonly #reached = { content: 0, reasoning: 0 };

  constructor(private readonly said: RecordedResponse) {}

  /** `value` with a pointer in place of each part that the output has. */
  into = (value: Json, key: string): Json =>
    this.#toText(value, key) ??
    this.#toArguments(value, key) ??
    this.#toAttachment(value) ??
    mapMembers(value, this.into);

  /** The output joins several texts with line breaks. Lines are counted, since masking moves every other position. */
  #toText(text: Json, key: string): Json | undefined {
    if (typeof text !== "string" || text === "" || !TEXT_KEYS.has(key)) return undefined;
    for (const $from of TEXTS) {
      const [whole, start] = [this.said[$from] ?? "", this.#reached[$from]];
      const end = start + text.length;
      if (text === whole) return { $from };
      if (!whole.startsWith(text, start) || (whole[end] ?? "\n") !== "\n") continue;
      this.#reached[$from] = end + 1;
      const line = lineCount(whole.slice(0, start)) - 1;
      return { $from, line, ...(end < whole.length && { lines: lineCount(text) }) };
    }
    return undefined;
  }

  #toArguments(given: Json, key: string): Json | undefined {
    if (key !== "arguments" && key !== "input") return undefined;
    for (const [index, { arguments: value }] of (this.said.toolCalls ?? []).entries()) {
      const isRespaced = () =>
        typeof given === "string" && given.length > LONGEST_REPEAT && isSame(parseJson(given), value);
      const [as] = Object.entries(SPELLINGS).find(([, spell]) => isSame(spell(value), given)) ?? [];
      if (as || isRespaced()) return { $from: "toolCalls", index, as: as ?? "compact" };
    }
    return undefined;
  }

  #toAttachment(part: Json): Json | undefined {
    const type = valueAt(part, "type");
    const index = type
      ? this.said.attachments?.findIndex((one) => valueAt(one, "type") === type && isSame(one, part))
      : -1;
    return index === undefined || index < 0 ? undefined : { $from: "attachments", index };
  }
}

function followPointers(value: Json, said: RecordedResponse): Json {
  const { $from, index, as, line, lines } = objectOf(value);
  const at = numberOf(index ?? line) ?? 0;
  if ($from === "attachments") return said.attachments?.[at] ?? null;
  if ($from === "toolCalls") return (SPELLINGS[String(as)] ?? asText)(said.toolCalls?.[at]?.arguments ?? {});
  if ($from !== "content" && $from !== "reasoning") return mapMembers(value, (member) => followPointers(member, said));
  const end = typeof lines === "number" ? at + lines : undefined;
  return (said[$from] ?? "").split("\n").slice(at, end).join("\n");
}

const areAlike = (base: Json[], actual: Json[]) =>
  base.length === actual.length &&
  actual.every((item, index) => isJsonObject(item) && item.type === objectOf(base[index]).type);

/** Undefined where the two are the same. Lists of like items are patched as objects are, by index. */
function difference(base: Json | undefined, actual: Json, key: string, pointers: Pointers): Json | undefined {
  const isList = Array.isArray(base) && Array.isArray(actual) && areAlike(base, actual);
  if (!isList && !(isJsonObject(base) && isJsonObject(actual))) {
    return isSame(base, actual) ? undefined : pointers.into(actual, key);
  }
  const [before, after] = [base, actual] as [JsonObject, JsonObject];
  const patch: JsonObject = {};
  for (const [name, member] of Object.entries(after)) {
    const changed = difference(Object.hasOwn(before, name) ? before[name] : undefined, member, name, pointers);
    if (changed !== undefined) setMember(patch, name, changed);
  }
  const absent = Object.keys(before).filter((name) => !Object.hasOwn(after, name));
  if (absent.length > 0) patch[WITHOUT] = absent;
  return Object.keys(patch).length > 0 ? patch : undefined;
}

function patched(base: Json | undefined, patch: Json, said: RecordedResponse): Json {
  if (!isJsonObject(patch) || "$from" in patch || typeof base !== "object" || base === null) {
    return followPointers(patch, said);
  }
  if (Array.isArray(base)) return base.map((item, index) => patched(item, patch[index] ?? {}, said));
  const { [WITHOUT]: absent, ...changes } = patch;
  const kept = Object.entries(base).filter(([name]) => !(Array.isArray(absent) && absent.includes(name)));
  const changed = Object.entries(changes).map(([name, change]) => [name, patched(valueAt(base, name), change, said)]);
  return Object.fromEntries([...kept, ...changed]);
}

/** Cassettes hold patches to this, so what `render` gives for a reply must not change. */
function baseOf(protocol: Protocol, { output, usage }: Recorded): JsonObject {
  const { created: _, created_at: __, ...base } = protocol.render({ response: saidIn(output), usage }, {});
  return base;
}

/** What a replay needs beyond `recorded` to give `body` back. */
export function replyPatchOf(
  protocol: Protocol,
  request: JsonObject,
  body: JsonObject,
  recorded: Recorded,
): JsonObject {
  const repeats = REPEATED.filter((key) => key in request && key in body);
  const own = Object.fromEntries(Object.entries(body).filter(([key]) => !repeats.includes(key)));
  const base = Object.fromEntries(Object.entries(baseOf(protocol, recorded)).filter(([key]) => !repeats.includes(key)));
  const patch = difference(base, own, "", new Pointers(saidIn(recorded.output))) ?? {};
  return { protocol: protocol.name, patch, ...(repeats.length > 0 && { repeats }) };
}

/** The body that was recorded or, where none was kept in this protocol, one that says the same. */
export function replyBodyOf(protocol: Protocol, request: JsonObject, outcome: Outcome): JsonObject {
  const { protocol: name, patch, repeats, extras, id } = objectOf(outcome.wire);
  const response = saidIn(outcome.output);
  if (name !== protocol.name || !isJsonObject(patch) || JSON.stringify(patch).includes(CUT_PREFIX)) {
    const body = protocol.render({ response, usage: outcome.usage, extras: objectsOf(extras) }, request);
    return typeof id === "string" ? { ...body, id } : body;
  }
  const repeated = Object.entries(request).filter(([key]) => Array.isArray(repeats) && repeats.includes(key));
  return { ...objectOf(patched(baseOf(protocol, outcome), patch, response)), ...Object.fromEntries(repeated) };
}

/** A recording of a voice is large, and nothing can mask what it says. */
export function withoutAudio(value: Json, key?: string): Json {
  if (key === "audio" && isJsonObject(value) && "data" in value) return { ...value, data: "" };
  return mapMembers(value, withoutAudio);
}
