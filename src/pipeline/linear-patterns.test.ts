import fc from "fast-check";
import { expect, it } from "vitest";
import { compilePattern, rangesOf } from "../../core/redaction/index.js";
import { boundedFinder } from "./linear-patterns.js";
import { createPolicyRedactor, redactionPolicySchema } from "./redact.js";

const masking = (pattern: string) => createPolicyRedactor(redactionPolicySchema.parse({ patterns: [pattern] }));
const PROSE = "Please send the parcel to my new address as soon as you possibly can";

it.each([
  String.raw`EMP-\d{2}`,
  String.raw`(?i)emp-(?P<secret>\d+)`,
  "(?<secret>a)?b",
  String.raw`\bEMP\s\S+`,
  String.raw`(?m)^EMP.*\d$`,
  "^a|b$",
  "(?s)a.+?b",
  String.raw`\p{Lu}+`,
  String.raw`(?<=EMP-)\d+(?!a)`,
  String.raw`(?<![(?=])a(?=b|\()`,
  String.raw`([ab])\1|(?<digit>\d)\k<digit>`,
  "a{2,2000}",
  "b*",
])("%s finds what it finds in the SDK", (pattern) => {
  const pieces = fc.constantFrom(
    "EMP",
    "emp",
    "-",
    "1",
    "22",
    "a",
    "b",
    " ",
    "\u00a0",
    "\r\n",
    "\n",
    "É",
    "😀",
    "(",
    "=",
  );
  const property = fc.property(fc.array(pieces, { size: "medium" }), (parts) => {
    const text = parts.join("");
    expect(boundedFinder(pattern)(text)).toEqual(rangesOf(compilePattern(pattern), text));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it("masks exactly with a pattern that would backtrack", () => {
  const redact = masking("([A-Za-z]+ ?)+ (Street|Road)");
  expect(redact(PROSE)).toBe(PROSE);
  expect(redact(`${PROSE}: 12 Baker Street.`)).toBe(`${PROSE}: 12 [REDACTED:secret].`);
});

it("masks the whole of a text, and only that text, on which a pattern that RE2 lacks overruns", () => {
  const redact = masking("([A-Za-z]+ ?)+ (Street|Road)(?! map)");
  expect(redact(["12 Elm Road.", `${PROSE}: 12 Baker Street.`, PROSE])).toEqual([
    "12 [REDACTED:secret].",
    "[REDACTED:secret]",
    PROSE,
  ]);
});
