import { readFileSync } from "node:fs";
import type { PlaceOf, Problem } from "../../formats/problems.js";
import { isFile } from "../../pipeline/user-module.js";

/** A value as a person wrote it, not yet checked. */
export interface Stated {
  value: unknown;
  placeOf: PlaceOf;
}

export function within(stated: Stated, key: string | number): Stated {
  return {
    value: (stated.value as Record<PropertyKey, unknown> | undefined)?.[key],
    placeOf: (path, offset) => stated.placeOf([key, ...path], offset),
  };
}

/** The file's text, or undefined with the reason added to `problems`. */
export function readText(file: string, problems: Problem[]): string | undefined {
  if (!isFile(file)) {
    problems.push({ place: file, message: "there is no such file" });
    return undefined;
  }
  const bytes = readFileSync(file);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    problems.push({ place: file, message: "the text is not UTF-8; save the file again with that encoding" });
    return undefined;
  }
}
