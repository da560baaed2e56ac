import { type Document, visit } from "yaml";
import { isJsonObject } from "../../../core/model/index.js";
import { TypedScalar } from "../../analysis/evaluators/typed-scalar.js";
import { LocatedYaml } from "../../formats/located-yaml.js";
import type { Problem } from "../../formats/problems.js";
import type { Stated } from "./stated.js";

/**
 * YAML reads `02134` as 2134 and `12.50` as 12.5. What was meant depends on where it stands: `text` is the characters,
 * `said` is too but may be a structure of `data`, `expected` is either, and a `setting` or a `schema` holds numbers.
 */
type Reading = "setting" | "schema" | "text" | "said" | "data" | "expected";

const KEYS: Partial<Record<Reading, string>> = {
  text: `id name description user_id tags context instructions model headers cassette text texts pattern criteria path
    tool tools forbidden only writes ignore inside real_tools needs_real_tools`,
  said: "input turns history",
  data: "options metadata stand_ins",
  expected: "expected value arguments reply",
  schema: "schema gates rules",
};
const READINGS = new Map(
  Object.entries(KEYS).flatMap(([reading, keys]) => keys.split(/\s+/).map((key) => [key, reading as Reading])),
);

function readingOf(key: string, outer: Reading): Reading {
  if (outer === "setting") return READINGS.get(key) ?? outer;
  if (outer === "said") return key === "content" ? outer : "data";
  if (outer !== "expected") return outer;
  return /^\$(min|max|any)$/.test(key) ? "schema" : /^\$(contains|regex)$/.test(key) ? "text" : outer;
}

/** Holds a scalar through `toJS`, which would turn one with a `toJSON` into its value. */
class Box {
  constructor(readonly scalar: TypedScalar) {}
}

function read(value: unknown, reading: Reading): unknown {
  if (value instanceof Box) {
    const { scalar } = value;
    if (reading === "text" || (reading === "said" && scalar.text !== String(scalar.value))) return scalar.text;
    if (scalar.text === String(scalar.value) || reading === "setting" || reading === "schema") return scalar.value;
    return reading === "expected" ? scalar : scalar.toJSON();
  }
  if (Array.isArray(value)) return value.map((item) => read(item, reading));
  if (!isJsonObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, read(one, readingOf(key, reading))]));
}

/** The document's value with nothing lost that a person typed. `field` is the key under which it stands, if any. */
export function asTyped(document: Document, field = ""): unknown {
  const copy = document.clone();
  visit(copy, {
    Scalar(key, node) {
      const { value, source } = node;
      if ((typeof value !== "number" && typeof value !== "boolean") || source === undefined) return;
      node.value = key === "key" ? source : new Box(new TypedScalar(source, value));
    },
  });
  return read(copy.toJS({ maxAliasCount: 10_000 }), readingOf(field, "setting"));
}

/** In `Refund order #1042`, YAML takes the number for a comment. */
function lostNumbers(yaml: LocatedYaml): Problem[] {
  const problems: Problem[] = [];
  visit(yaml.document, {
    Scalar(_key, { type, value, comment, range }) {
      const [lost] = /^[A-Z]*-?\d\S*/i.exec(comment ?? "") ?? [];
      if (!lost || type !== "PLAIN" || typeof value !== "string") return;
      const message = `#${lost} starts a comment here; put the text in quotes, or a space after the #`;
      problems.push({ place: yaml.placeAt(range?.[0] ?? 0), message });
    },
  });
  return problems;
}

/** A suite or a file of cases. Its value is undefined, with the reasons added to `problems`, if it does not parse. */
export function readYaml(file: string, text: string, problems: Problem[]): Stated {
  const yaml = new LocatedYaml(file, text);
  const isParsed = yaml.problems.length === 0;
  for (const problem of isParsed ? lostNumbers(yaml) : yaml.problems) problems.push(problem);
  return {
    value: isParsed ? asTyped(yaml.document) : undefined,
    placeOf: (path, offset) => yaml.placeOf(path, offset),
  };
}
