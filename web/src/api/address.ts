/** URLs cannot carry the ids `.` and `..` in their path, so those travel as `?id=` behind a placeholder. */
export function addressOf(id: string): { segment: string; id?: string } {
  return id === "." || id === ".." ? { segment: "-", id } : { segment: id };
}

function pathOf(collection: string, itemId: string, suffix = ""): string {
  const { segment, id } = addressOf(itemId);
  return `/${collection}/${encodeURIComponent(segment)}${suffix}${id ? `?id=${id}` : ""}`;
}

/** The path of an API route under one trace: `tracePath(id, "/scores")`. */
export const tracePath = (traceId: string, suffix: string) => pathOf("traces", traceId, suffix);

export const userPath = (userId: string) => pathOf("users", userId);
