import type { JsonObject } from "../model/index.js";

/** Keywords that hold a value of the property, and so a secret where the property is one. */
export const SCHEMA_SAMPLES = ["default", "const", "example", "examples"];

const TYPES = "string|number|integer|boolean|object|array|null";
const COMBINERS = String.raw`\$ref|anyOf|oneOf|allOf`;
const KEYWORDS = `${COMBINERS}|title|description|format|pattern|enum|items|properties|required|additionalProperties|nullable|deprecated|(?:read|write)Only|(?:min|max)(?:Length|Items|imum)|exclusiveM(?:in|ax)imum`;
const KEYWORD = new RegExp(`^(?:type|${KEYWORDS}|${SCHEMA_SAMPLES.join("|")}|x-.*)$`);
const TYPE = new RegExp(`^(?:${TYPES})(?:,|$)`, "i");
const COMBINER = new RegExp(`^(?:${COMBINERS})$`);

/** Whether `value` describes a tool's parameter, such as its `password`, rather than holding one. */
export function isSchema(value: JsonObject, parentKey: string): boolean {
  const keys = Object.keys(value);
  const types = [value.type].flat();
  const typed = (typeof types[0] === "string" && TYPE.test(types[0])) || keys.some((key) => COMBINER.test(key));
  const plain = keys.every((key) => KEYWORD.test(key));
  return parentKey === "properties" ? plain || (typed && !("value" in value)) : plain && typed;
}

const QUOTE = String.raw`\\*["']`;

/** The same question for JSON that is still text; sticky, at the opening brace. */
export const SCHEMA_TEXT = new RegExp(
  String.raw`\{(?![^{}]{0,500}["'](?:value|${SCHEMA_SAMPLES.join("|")})${QUOTE}\s*:\s*(?:\d|\[|${QUOTE}[^\\"']))` +
    String.raw`\s*(?:\}|${QUOTE}(?:type${QUOTE}\s*:[\s[]*${QUOTE}(?:${TYPES})|${KEYWORDS}|default)${QUOTE})`,
  "iy",
);

/** A lock file's entry for a package that is named like a secret, such as `cookie`. */
export const isPackage = (value: JsonObject) => "version" in value && ("resolved" in value || "integrity" in value);
export const PACKAGE_TEXT = new RegExp(
  String.raw`\{\s*${QUOTE}version${QUOTE}: ?${QUOTE}\d[\w.-]{0,40}${QUOTE},\s*${QUOTE}(?:resolved|integrity)`,
  "y",
);
