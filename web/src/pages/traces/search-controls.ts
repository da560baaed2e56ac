/** A control beside the search line, which reads its value from some of the line's filters and rewrites those. */
function controlOf(owns: (part: string) => boolean) {
  return {
    valueIn: (line: string) => partsOf(line).filter(owns).join(" "),
    lineWith: (line: string, value: string) => [...partsOf(line).filter((part) => !owns(part)), value].join(" ").trim(),
  };
}

const QUOTATION = /"(?:[^"\\]|\\.)*"|[“„][^“”"]*[“”"]/.source;
/** A quotation stays within its part, whatever it holds, and so do the conditions on one span. */
const PART = new RegExp(String.raw`-?span:\((?:${QUOTATION}|[^)"])*\)?|(?:${QUOTATION}|\S)+`, "gi");
const partsOf = (line: string) => line.match(PART) ?? [];

export const OUTCOMES = [
  { value: "", label: "All" },
  { value: "is:flagged", label: "With findings" },
  { value: "status:error", label: "Failed" },
  { value: "status:running", label: "Running" },
  { value: "status:waiting", label: "Waiting" },
];

export const PERIODS = new Map([
  ["", "Any time"],
  ["after:1h", "Last hour"],
  ["after:24h", "Last 24 hours"],
  ["after:7d", "Last 7 days"],
  ["after:30d", "Last 30 days"],
]);

export const outcomeControl = controlOf((part) => /^(is:flagged|status:\S+)$/i.test(part));
export const periodControl = controlOf((part) => /^(after|before):\S/i.test(part));
