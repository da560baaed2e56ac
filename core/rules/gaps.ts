import { CUT_PREFIX, cutMarker, MASK_PREFIX } from "../model/index.js";

/** Stands for arguments, a result or a stretch of the conversation that is not known. It reads as any other cut. */
export const UNRECORDED = cutMarker("not recorded");

export type Gap = "masked" | "cut" | "not recorded";

/** Why this text is not all of what was there, if it is not. */
export function gapIn(value: unknown): Gap | undefined {
  if (typeof value !== "string" || !value.includes("[")) return undefined;
  if (value.includes(CUT_PREFIX)) return value.includes(UNRECORDED) ? "not recorded" : "cut";
  return value.includes(MASK_PREFIX) ? "masked" : undefined;
}

const isCutMark = (value: unknown) => typeof value === "string" && value.startsWith(CUT_PREFIX);

/** Why a list or an object has fewer members than it had, if it has. */
export function gapAmong(members: object): Gap | undefined {
  if (Array.isArray(members)) return gapIn([members[0], members.at(-1)].find(isCutMark));
  return Object.keys(members).some((key) => key === "…" || isCutMark(key)) ? "cut" : undefined;
}
