import { terminalLine } from "./terminal.js";

export const dateText = (time: number) => new Date(time).toISOString().slice(0, 10);

/** A line for each row, with the columns aligned. */
export function tableLines(rows: string[][]): string[] {
  const shown = rows.map((cells) => cells.map(terminalLine));
  const widths: number[] = [];
  for (const cells of shown) {
    for (const [column, { length }] of cells.entries()) widths[column] = Math.max(widths[column] ?? 0, length);
  }
  return shown.map((cells) =>
    cells
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** Prints one line of JSON for each item, or else a table of these columns. */
export function printList<Item>(
  items: Item[],
  { json }: { json?: boolean },
  columns: Record<string, (item: Item) => string>,
): void {
  const cellsOf = (item: Item) => Object.values(columns).map((cell) => cell(item));
  const lines = json
    ? items.map((item) => terminalLine(JSON.stringify(item)))
    : tableLines([Object.keys(columns), ...items.map(cellsOf)]);
  for (const line of lines) console.log(line);
}
