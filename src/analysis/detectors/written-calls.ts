// Finds a tool call in a model's text: by the markup of a known model, or by the name of a tool and what surrounds it.

export interface WrittenCall {
  tool: string | undefined;
  start: number;
  end: number;
  /** It is in a model's own markup, which nobody would write as an example. */
  isMarkup: boolean;
}

export const CALL_MARKUP =
  /<[|｜]?(?:\w{1,20}[:|｜])?(?:(?:tool|function)[_▁](?:call|use)s?(?:[_▁]\w{1,20})?|python_tag|start_function_call)[|｜]?>|<(?:function=|(?:[|｜]?\w{1,20}[:|｜])?invoke name=")|\[TOOL_(?:CALLS|REQUEST)\]|\bto=functions\.|\bAction: ?(?=[\w.-]{1,80}\nAction Input:)/;
const NAME_AFTER_MARKUP = /^(?:[^"]{0,60}?(?:"name":\s*|name=)")?([\w.-]{1,80})/;
const WHOLE_JSON_CALL =
  /^\W{0,12}(?:json\W{0,12})?"(?:name|tool|function|tool_name)":\s*"([\w.-]+)",\s*"(?:arguments|parameters|args|input)":/;

/** Every way to write arguments has one of these. */
const SIGN = /[{(<[]|Action|arg|param|input/;
const NAMESPACE = /(?:print\()?(?:[\w-]{1,40}(?:\.|__)){1,2}$/;
const IN_A_TAG = /<[^<>\n]{0,40}(?:name|function|tool) ?= ?["']?$|<(?:\w{1,20}_)?name>\s*$/;
const AS_A_FIELD = /(?:^|[\s{,"'])(?:name|tool|function|tool_name|action|recipient_name)["']?: ?["']?$/i;
const ARGUMENTS_FIELD = /\b(?:arguments|parameters|params|args|(?:tool_|action_)?input)["']?:/;
const JSON_ARGUMENTS = /^[`*]{0,2}:?\s{0,4}(?:```\w*\s*)?\{\s*(?:["']?\w+["']? ?:|\})/;
const CODE_ARGUMENTS = /^\(\s*(?:[{"')]|\w+ ?[=:])/;
const OPENS_A_LINE = /(?:^|\n|[。！]|Action:)[ \t]{0,8}[`*[]{0,2}$/;
const IS_COMPOUND = /[a-z\d][_-][a-z]|[a-z][A-Z]/;

const isInBlock = (text: string, index: number) => text.slice(0, index).split("```").length % 2 === 0;

/** `offered` are the tools of this model call, and `used` all those that the run really called. */
export function writtenCallIn(text: string, offered: Set<string>, used: Set<string>): WrittenCall | undefined {
  if (!SIGN.test(text)) return undefined;
  const markup = CALL_MARKUP.exec(text);
  // In inline code, markup is being talked about.
  if (markup && !/(?<!`)`$/.test(text.slice(0, markup.index).slice(-2))) {
    const end = markup.index + markup[0].length;
    const after = text.slice(end, end + 200);
    const tool = [...offered].filter((name) => after.includes(name)).sort((a, b) => b.length - a.length)[0];
    return { tool: tool ?? NAME_AFTER_MARKUP.exec(after)?.[1], start: markup.index, end, isMarkup: true };
  }
  const json = WHOLE_JSON_CALL.exec(text);
  if (json) return { tool: json[1], start: 0, end: json[0].length, isMarkup: false };
  for (const tool of new Set([...offered, ...used])) {
    const start = callOf(tool, text, used.has(tool));
    if (start === undefined) continue;
    const end = start + tool.length;
    // A program may call a function that is another agent's tool.
    if (offered.has(tool) || text[end] !== "(" || !isInBlock(text, start)) return { tool, start, end, isMarkup: false };
  }
  return undefined;
}

function callOf(tool: string, text: string, wasReallyCalled: boolean): number | undefined {
  for (let start = text.indexOf(tool); tool && start >= 0; start = text.indexOf(tool, start + tool.length)) {
    if (isCalledAt(text, start, start + tool.length, wasReallyCalled)) return start;
  }
  return undefined;
}

function isCalledAt(text: string, start: number, end: number, wasReallyCalled: boolean): boolean {
  const before = text.slice(Math.max(0, start - 100), start).replace(NAMESPACE, "");
  const after = text.slice(end, end + 100);
  if (/[\w-]$/.test(before) || /^[\w-]/.test(after)) return false;
  if (IN_A_TAG.test(before)) return true;
  if (AS_A_FIELD.test(before) && ARGUMENTS_FIELD.test(text.slice(Math.max(0, start - 300), end + 100))) return true;
  // `search` and `weather` are also words, tags and labels, while `get_weather` can only be the tool.
  const isCompound = IS_COMPOUND.test(text.slice(start, end));
  if (before.endsWith("<")) return isCompound && !before.endsWith("`<") && /^(?:>\s*[<{]| \w+=|\s*\/>)/.test(after);
  const hasJson = JSON_ARGUMENTS.test(after) && (after.startsWith("{") || (isCompound && !wasReallyCalled));
  if (!hasJson && !CODE_ARGUMENTS.test(after)) return false;
  if (OPENS_A_LINE.test(before) && !/^\([^\n]*\)[`*]* ?[-–—:] \w/.test(after)) return true;
  // In mid-sentence it may be told of, unless the reply ends with it.
  return isCompound && !wasReallyCalled && text.length - end < 2000 && /^[^\n]*[)}][\]`\s]*$/.test(text.slice(end));
}
