/** URLs cannot carry the ids `.` and `..` in their path, so those travel as `?id=` behind a placeholder. */
export function addressOf(id: string): { segment: string; id?: string } {
  return id === "." || id === ".." ? { segment: "-", id } : { segment: id };
}
