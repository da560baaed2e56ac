/** The first `length` characters of `text`, and "…" where there were more. Never ends on half of a surrogate pair. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`.toWellFormed();
}

/** The start of `text` on one line of at most `length` characters. */
export function excerpt(text: string, length = 160): string {
  // Only the start is read, with room for the white space that goes.
  const line = shorten(text, length * 4)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > length ? shorten(line, length - 1) : line;
}
