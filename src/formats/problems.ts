import type { z } from "zod";
import { nearestHint } from "./nearest.js";

export type Path = readonly PropertyKey[];

/** Something wrong in a file that a person wrote. */
export interface Problem {
  /** `file`, `file:line` or `file:line:column`. */
  place: string;
  message: string;
}

/** Every problem of a file at once, so that one round of editing mends them all. */
export class ProblemsError extends Error {
  override name = "ProblemsError";

  constructor(readonly problems: Problem[]) {
    const lines = problems.map(({ place, message }) => `${place}: ${message}`);
    super(lines.length === 1 ? lines[0] : `${lines.length} problems:\n  ${lines.join("\n  ")}`);
  }
}

/** `cases[2].input` */
export function pathText(path: Path): string {
  return path
    .map((key, index) => (typeof key === "number" ? `[${key}]` : `${index ? "." : ""}${String(key)}`))
    .join("");
}

/** Given to `safeParse`, so that `problemsOf` can quote a mistyped key or choice beside the nearest real one. */
export const WITH_HINTS: z.core.ParseContext<z.core.$ZodIssue> = {
  error(issue) {
    if (issue.code === "unrecognized_keys") {
      Object.assign(issue, { known: Object.keys((issue.inst as z.ZodObject).shape ?? {}) });
    }
    if (issue.code !== "invalid_value" || typeof issue.input !== "string" || issue.values.length < 2) return undefined;
    const choices = issue.values.map(String);
    const typed = issue.input.slice(0, 80);
    return `${JSON.stringify(typed)} is not one of ${choices.join(", ")}${nearestHint(typed, choices)}`;
  },
};

/** What is wrong and where, with one entry for each unknown key and the nearest fit of a union. */
function explain(issue: z.core.$ZodIssue, within: Path = []): { path: Path; message: string; offset?: number }[] {
  const path = [...within, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    const { known = [] } = issue as { known?: string[] };
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `is not a known setting${nearestHint(key, known)}`,
    }));
  }
  if (issue.code === "invalid_union") {
    const isOtherType = ([first]: z.core.$ZodIssue[]) => first?.code === "invalid_type" && first.path.length === 0;
    const fitting = issue.errors.filter((branch) => !isOtherType(branch));
    // Where the value has the type of no branch, and the schema has no words of its own, the first is the usual one.
    const isUnworded = fitting.length === 0 && issue.message === "Invalid input";
    const nearest = fitting.length === 1 ? fitting[0] : isUnworded && issue.errors[0];
    if (nearest) return nearest.flatMap((inner) => explain(inner, path));
  }
  if (issue.code === "custom") return [{ path, message: issue.message, offset: issue.params?.offset }];
  const isMissing = issue.code === "invalid_type" && issue.message.endsWith("received undefined");
  return [{ path, message: isMissing ? "is missing" : issue.message.replace(/^Invalid input: /, "") }];
}

/** `offset` is a place within the text at `path`. */
export type PlaceOf = (path: Path, offset?: number) => string;

export function problemsOf(error: z.ZodError, placeOf: PlaceOf): Problem[] {
  return error.issues
    .flatMap((issue) => explain(issue))
    .map(({ path, message, offset }) => ({
      place: placeOf(path, offset),
      message: path.length > 0 ? `${pathText(path)}${message.startsWith("is ") ? "" : ":"} ${message}` : message,
    }));
}
