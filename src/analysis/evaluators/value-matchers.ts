import { z } from "zod";
import { canonicalJson, isJsonObject, type Json } from "../../../core/model/index.js";
import { nearestHint } from "../../formats/nearest.js";
import { type Answer, allOf, anyOf, hasMarker, heldPattern, heldText, isWhollyHidden, wasText } from "./masked-text.js";
import { textOf } from "./output.js";
import { TypedScalar, untyped } from "./typed-scalar.js";

export function regexProblem(pattern: string, flags = ""): string | undefined {
  try {
    new RegExp(pattern, flags);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** How a YAML file says what a function or a RegExp says in code. All that are given must hold. */
const operatorsSchema = z.strictObject({
  $any: z.literal(true).optional(),
  $regex: z
    .string()
    .refine((pattern) => !regexProblem(pattern), "is not a valid regular expression")
    .optional(),
  $contains: z.string().optional(),
  $one_of: z.array(z.custom<Json>()).optional(),
  $same_items: z.array(z.custom<Json>()).optional(),
  $min: z.number().optional(),
  $max: z.number().optional(),
});

type Matcher = RegExp | ((actual: Json) => boolean) | z.infer<typeof operatorsSchema>;

export function isMatcher(value: unknown): value is Matcher {
  if (value instanceof RegExp || typeof value === "function") return true;
  return isJsonObject(value) && Object.keys(value).some((key) => Object.hasOwn(operatorsSchema.shape, key));
}

/** Reports each malformed matcher inside `value`. */
export function checkMatchers(value: unknown, context: z.RefinementCtx, path: PropertyKey[] = []): void {
  if (typeof value !== "object" || value === null || value instanceof RegExp) return;
  if (isMatcher(value)) {
    for (const issue of operatorsSchema.safeParse(value).error?.issues ?? []) {
      const [typed] = issue.code === "unrecognized_keys" ? issue.keys : [];
      const hint = typed === undefined ? "" : nearestHint(typed, Object.keys(operatorsSchema.shape));
      context.addIssue({ code: "custom", path: [...path, ...issue.path], message: issue.message + hint });
    }
    return;
  }
  for (const [key, member] of Object.entries(value)) {
    checkMatchers(member, context, [...path, Array.isArray(value) ? Number(key) : key]);
  }
}

const sortedItems = (items: Json[]) => canonicalJson(items.map(canonicalJson).sort());

function isOneOf(choices: Json[], actual: Json, key: string | undefined): Answer {
  return anyOf(
    choices.map((choice) => {
      if (choice instanceof TypedScalar) return choice.matches(actual, key);
      return typeof choice === "string" && typeof actual === "string"
        ? wasText(actual, choice, key)
        : unlessHidden(canonicalJson(untyped(choice)) === canonicalJson(actual), actual);
    }),
  );
}

/** For a test that rests on all of the value. */
const unlessHidden = (answer: boolean, actual: Json): Answer => (hasMarker(textOf(actual)) ? "unknown" : answer);

export function matches(matcher: Matcher, actual: Json, fingerprintKey: string | undefined): Answer {
  const text = textOf(actual);
  if (typeof matcher === "function") {
    // Given a structure or a longer text, the function may well look only at what is not masked.
    if (isWhollyHidden(text)) return "unknown";
    return matcher(actual) === true || (hasMarker(text) && "unknown");
  }
  if (matcher instanceof RegExp) return heldPattern(text, matcher);
  const { $regex, $contains, $one_of, $same_items, $min, $max } = matcher;
  const isWithin = typeof actual === "number" && actual >= ($min ?? -Infinity) && actual <= ($max ?? Infinity);
  return allOf([
    $regex === undefined || heldPattern(text, new RegExp($regex)),
    $contains === undefined || heldText(text, $contains, fingerprintKey) || (hasMarker(text) && "unknown"),
    $one_of === undefined || isOneOf($one_of, actual, fingerprintKey),
    $same_items === undefined ||
      unlessHidden(Array.isArray(actual) && sortedItems(actual) === sortedItems(untyped($same_items)), actual),
    ($min ?? $max) === undefined || unlessHidden(isWithin, actual),
  ]);
}

export function describeMatcher(matcher: Matcher): unknown {
  if (typeof matcher === "function") return "a value that the given function accepts";
  return matcher instanceof RegExp ? String(matcher) : matcher;
}
