import fc from "fast-check";
import { expect, it } from "vitest";
import { SearchError } from "../errors.js";
import { parseSearch } from "./parse.js";
import { TermSet } from "./term-set.js";

function mistakeIn(line: string): SearchError | undefined {
  try {
    parseSearch(line, 0, ["loop"]);
    return undefined;
  } catch (error) {
    if (error instanceof SearchError) return error;
    throw error;
  }
}

it.each([
  ["refund tol:refund", "tol:", 'at character 8: "tol" is not a filter'],
  ["status:broken", "broken", '"broken" is not a value of status. Use one of: running, ok, error'],
  ["finding:lop", "lop", '"lop" is not a value of finding'],
  ["tool: status:error", "tool:", "tool: needs a value after it."],
  ["cost>lots", "lots", "a number belongs here, as in cost>0.05."],
  ["cost>0,05", "0,05", "a number belongs here"],
  ["latency>2years", "2years", "as in latency>2s."],
  ["tool>3", "tool>", "tool cannot be compared with >. Write tool:VALUE."],
  ["after:2026-02-30", "2026-02-30", "a time belongs here"],
  ["after:03/01/2026", "03/01/2026", "a time belongs here"],
  ['a "never closed', '"never closed', "this quotation mark is never closed."],
  ["tool:a OR tool:b", "OR", "For either of two values write tool:a,b"],
  ["span:refund", "span:", "go in brackets, as in span:(tool:refund latency>2s)"],
  ["a span:(tool:refund", "span:(tool:refund", "this bracket is never closed."],
  ["span: (tool:refund latency>2s)", "span: (", "brackets go straight after span:"],
  ["span(latency > 2s)", "span(", "brackets go straight after span:"],
  ["-spans( -is:failed)", "spans(", "brackets go straight after span:"],
  ["late (tool:refund status:error)", "(", "brackets go straight after span:"],
  ["span:(tool:refund,latency>2s)", ",", "put a space between two filters"],
  ["tool:refund,cancel,-status:error", ",", "put a space between two filters"],
  ["tool:refund,tool:cancel", ",", "A comma gives another value."],
  ["span:( )", "span:( )", "needs a condition"],
  ["span:(tool:a finding:loop)", "finding:loop", "cannot be asked of one span. Put it outside the brackets"],
  ["span:(refund)", "refund", "cannot be asked of one span"],
  ["span:(span:(tool:a))", "span:(tool:a", "cannot be asked of one span"],
  ["span:(status:abandoned)", "abandoned", "Use one of: running, ok, error, cancelled."],
  ["span:(kind:chain)", "chain", "Use one of: agent_step"],
  ["span:(tool:)", "tool:", "tool: needs a value after it."],
  ["span:(latency>slow)", "slow", "a number belongs here"],
  [`${"a ".repeat(31)}span:(tool:a cost>1)`, "cost>1", "at most 32 parts."],
  ["?!", "?!", "there is no word or number here"],
  [`${"a ".repeat(32)}b`, "b", "at most 32 parts."],
  [`${"a".repeat(2000)}b`, "b", "at most 2000 characters."],
])("points at the mistake in %.40s", (line, place, message) => {
  const mistake = mistakeIn(line);
  expect(mistake?.message).toContain(message);
  expect(line.slice(mistake?.range.start, mistake?.range.end)).toBe(place);
});

it.each([
  "Error: not found",
  "https://example.com/a",
  "a=b",
  "C:\\Users",
  "12:30",
  "span(tool)",
  "(Error: late)",
  '"(status:error)"',
  "span: (a)",
  "it's - fine",
  "a < b",
])("takes %s as text", (line) => {
  expect(new Set(parseSearch(line, 0, ["loop"]).map((clause) => clause.type))).toEqual(new Set(["text"]));
});

it("reads any line, or points at a place in it", () => {
  const pieces = fc.constantFrom(
    ...'span:( ) tool cost meta. score after - : > = ! , " “ \\ 1 e9 h \0 \ud800 退'.split(" "),
    " ",
  );
  const property = fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
    const line = parts.join("");
    expect(mistakeIn(line)?.range.start ?? 0).toBeLessThanOrEqual(line.length);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

it("keeps each term once, however many there are", () => {
  const terms = Array.from({ length: 20_000 }, (_, at) => (at % 9000) * (2 ** 34 + 7));
  const set = new TermSet();
  for (const term of terms) set.add(term);
  expect(set.terms).toEqual([...new Set(terms)]);
});

it("takes an alternative that holds a colon as a value", () => {
  expect(parseSearch('model:gpt-4o,llama3:8b,"model:x"', 0, [])).toMatchObject([
    { field: "model", values: ["gpt-4o", "llama3:8b", "model:x"] },
  ]);
});
