import { createRequire } from "node:module";
import { type Json, MAX_NESTING, parseJson, portableJson } from "../../core/model/index.js";
import { FormatError } from "./fragment.js";

export class NestingError extends FormatError {
  constructor() {
    super(`the JSON nests deeper than the limit of ${MAX_NESTING} levels`);
  }
}

export class JsonSyntaxError extends FormatError {
  /** Lines and columns count from 1. */
  constructor(
    readonly fault: string,
    readonly line: number,
    readonly column: number,
  ) {
    super(`not valid JSON: ${fault} at line ${line}, column ${column}`);
  }
}

const FAULTS = new Map([
  ["InvalidSymbol", "unexpected text"],
  ["PropertyNameExpected", "a name in double quotes was expected"],
  ["ValueExpected", "a value was expected"],
  ["ColonExpected", "a colon was expected"],
  ["CommaExpected", "a comma was expected"],
  ["CloseBraceExpected", "a closing } is missing"],
  ["CloseBracketExpected", "a closing ] is missing"],
  ["EndOfFileExpected", "more text follows the value"],
  ["InvalidCommentToken", "a comment is not allowed"],
  ["UnexpectedEndOfString", "a string is not closed"],
  ["InvalidCharacter", "a control character in a string is not escaped"],
]);

/** `JSON.parse` quotes its input in its errors, so the fault is found again by a parser that only names it. */
function throwSyntaxError(text: string): never {
  const { visit, printParseErrorCode }: typeof import("jsonc-parser") = createRequire(import.meta.url)("jsonc-parser");
  const onError: import("jsonc-parser").JSONVisitor["onError"] = (code, _offset, _length, line, column) => {
    const fault = FAULTS.get(printParseErrorCode(code)) ?? "a number or an escape is malformed";
    throw new JsonSyntaxError(fault, line + 1, column + 1);
  };
  visit(text, { onError }, { disallowComments: true });
  throw new FormatError("not valid JSON");
}

/** Parses JSON as `portableJson` describes. Errors name the cause and the place, and never quote the text. */
export function parseJsonText(text: string): Json {
  const portable = portableJson(text, MAX_NESTING);
  if (portable === undefined) throw new NestingError();
  const value = parseJson(portable);
  return value === undefined ? throwSyntaxError(portable) : value;
}

export function parseJsonBytes(bytes: Uint8Array): Json {
  return parseJsonText(new TextDecoder().decode(bytes));
}
