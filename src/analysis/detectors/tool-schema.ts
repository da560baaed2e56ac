import { createRequire } from "node:module";
import type { Ajv, ValidateFunction } from "ajv";
import { CUT_PREFIX, type Json, type JsonObject } from "../../../core/model/index.js";
import { isHidden } from "../language/text.js";

// Schemas come from traces, so one that could take long to compile or to apply is reported as unusable.
const LONGEST_SCHEMA = 50_000;
const MOST_REFERENCES = 30;
const MOST_CACHED = 500;

const validators = new Map<string, ValidateFunction | undefined>();

/** Anchored, with no group or choice and at most one repeat of open length, so that it cannot backtrack far. */
function isPlainPattern(pattern: string): boolean {
  const bare = pattern.replace(/\\.|\[[^\]]*\]/g, "x");
  return (
    bare.startsWith("^") && !/[(|]/.test(bare) && bare.split(/[*+]|,\d*\}/).length <= 2 && bare.split("?").length <= 4
  );
}

function compile(text: string): ValidateFunction | undefined {
  if (text.split('"$ref"').length > MOST_REFERENCES || text.includes(CUT_PREFIX)) return undefined;
  if (/"(?:patternProperties|\$async|\$dynamicRef|\$recursiveRef)"/.test(text)) return undefined;
  const schema = JSON.parse(text, (key, value) => {
    if (key === "uniqueItems" && value === true) return undefined;
    if (/^(?:enum|const|pattern)$/.test(key) && isHidden(JSON.stringify(value))) return undefined;
    if (typeof value !== "string") return value;
    if (key === "description" || key === "title") return undefined;
    if (key === "$schema" || key === "$id" || (key === "pattern" && !isPlainPattern(value))) return undefined;
    // Gemini spells its types in capitals.
    return key === "type" && /^(?:OBJECT|STRING|NUMBER|INTEGER|BOOLEAN|ARRAY)$/.test(value)
      ? value.toLowerCase()
      : value;
  });
  if (JSON.stringify(schema).length > LONGEST_SCHEMA) return undefined;
  // Loaded on first use, because most of the server's threads never check a schema.
  const Validator: typeof Ajv = createRequire(import.meta.url)(
    text.includes('"prefixItems"') ? "ajv/dist/2020.js" : "ajv",
  );
  try {
    return new Validator({
      strict: false,
      meta: false,
      validateSchema: false,
      validateFormats: false,
      logger: false,
      ownProperties: true,
      verbose: true,
      inlineRefs: false,
    }).compile(schema);
  } catch {
    return undefined;
  }
}

interface Violation {
  /** Such as `items/0/id`; empty for the arguments as a whole. */
  field: string;
  problem: string;
}

/** The first way in which `args` break a tool's schema. Masked and cut values break nothing. */
export function violationOf(schema: JsonObject, args: Json): Violation | "unusable" | undefined {
  const text = JSON.stringify(schema);
  if (!validators.has(text)) {
    if (validators.size >= MOST_CACHED) validators.clear();
    validators.set(text, compile(text));
  }
  const validate = validators.get(text);
  try {
    if (!validate) return "unusable";
    if (validate(args)) return undefined;
  } catch {
    // A schema that refers to itself without end.
    return "unusable";
  }
  const error = validate.errors?.at(-1);
  if (!error || (error.keyword !== "required" && isHidden(JSON.stringify(error.data ?? null)))) return undefined;
  const { additionalProperty, allowedValues } = error.params;
  const detail = additionalProperty ?? allowedValues?.join(", ");
  return { field: error.instancePath.slice(1), problem: `${error.message}${detail ? `: ${detail}` : ""}` };
}
