import { parseJson } from "../../core/model/index.js";
import { StoreInputError } from "./errors.js";

export const pageSize = (limit = 50) => Math.min(Math.max(Math.floor(limit) || 1, 1), 1000);

/** A cursor is the time and id of a page's last row, so rows that arrive between pages neither repeat nor hide one. */
export const cursorOf = (time: number, id: string) => Buffer.from(JSON.stringify([time, id])).toString("base64url");

export function positionOf(cursor: string): [time: number, id: string] {
  const position = parseJson(Buffer.from(cursor, "base64url").toString());
  const [time, id] = Array.isArray(position) ? position : [];
  if (typeof time === "number" && Number.isFinite(time) && typeof id === "string") return [time, id];
  throw new StoreInputError("invalid", "The cursor is not one that this list gave. Use a page's nextCursor as it is.");
}
