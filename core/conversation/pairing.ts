import {
  addTo,
  cachedByName,
  canonicalJson,
  type Json,
  type Message,
  structured,
  type ToolCall,
} from "../model/index.js";
import { toolKey } from "./tool-key.js";

/** What a tool's run or its result shows of the request behind it. */
export interface Clues {
  id?: string | undefined;
  name?: string | undefined;
  arguments?: Json | undefined;
  /** The reply that it follows, as `ask` numbered it. The latest by default. */
  turn?: number | undefined;
}

const keyOfTool = /* @__PURE__ */ cachedByName(toolKey);
const textOf = (args: Json | undefined) => (args === undefined ? undefined : canonicalJson(structured(args)));

/** Each is undefined where it is not known. */
const TRAITS = {
  id: ({ id }: Clues) => id || undefined,
  name: ({ name }: Clues) => name,
  tool: ({ name }: Clues) => name && keyOfTool(name),
  arguments: (clues: Clues) => textOf(clues.arguments),
  /** Arguments that say enough without a name. */
  ownArguments: (clues: Clues) => textOf(clues.arguments)?.replace(/^.{0,4}$/, "") || undefined,
  turn: ({ turn }: Clues) => turn,
  /** Met only by a request that had no id. */
  noId: () => "",
};

/** The traits in which a request must agree with the clues. Lists of rules are tried in order, surest first. */
export type Rule = readonly (keyof typeof TRAITS)[];

const ID: Rule = ["id"];
const WHOLE_CALL: Rule = ["id", "name", "arguments"];
export const BY_ID: Rule[] = [WHOLE_CALL, ["id", "name"], ["id", "tool"], ID];
export const BY_ARGUMENTS: Rule[] = [
  ["name", "arguments"],
  ["tool", "arguments"],
];
export const BY_NAME: Rule[] = [["name"], ["tool"]];
export const BY_ARGUMENTS_ALONE: Rule[] = [["ownArguments"]];

const RESULT_WITH_ID: Rule[] = [
  WHOLE_CALL,
  ["id", "name", "turn"],
  ["id", "tool", "turn"],
  ["id", "turn"],
  ID,
  // The program made the id up, so it can only stand for a request that had none.
  ["noId", "name", "arguments"],
  ["noId", "name", "turn"],
  ["noId", "turn"],
];
const RESULT_WITHOUT_ID: Rule[] = [["name", "arguments"], ["name", "turn"], ["tool", "turn"], ["name"], ["turn"]];

function keyOf(clues: Clues, rule: Rule): string | undefined {
  let key = "";
  for (const trait of rule) {
    const value = TRAITS[trait](clues);
    if (value === undefined) return undefined;
    key += `${value}\n`;
  }
  return key;
}

interface Waiting<Request> extends Clues {
  request: Request;
  isTaken: boolean;
}

function meets(waiting: Clues, clues: Clues, rule: Rule): boolean {
  return rule.every((trait) => {
    if (trait === "noId") return !waiting.id;
    const wanted = TRAITS[trait](clues);
    return wanted !== undefined && wanted === TRAITS[trait](waiting);
  });
}

/**
 * The tool calls that models have asked for, each to be taken once by its run or its result. Ids may repeat or be
 * missing, so of the requests that meet a rule, the first of the latest reply is taken: one that was passed over is
 * unlikely to be answered later.
 */
export class Requests<Request extends ToolCall> {
  /** The likeliest last. */
  #all: Waiting<Request>[] = [];
  /** An index is brought up to date only when its rule is tried, so most arguments are never written out. */
  #indexes = new Map<Rule, { lists: Map<string, Waiting<Request>[]>; size: number }>();
  #size = 0;
  #turn = 0;

  /** Requests older than the latest `limit` may be forgotten. */
  constructor(private readonly limit = Number.POSITIVE_INFINITY) {}

  get isEmpty(): boolean {
    return this.#size === 0;
  }

  /** Adds the requests of one reply, and gives it a number if it has any. */
  ask(requests: readonly Request[]): number | undefined {
    if (requests.length === 0) return undefined;
    if (this.#all.length > 2 * this.limit) this.#keep(this.#all.filter(({ isTaken }) => !isTaken).slice(-this.limit));
    const turn = ++this.#turn;
    for (const request of requests.toReversed()) {
      const { id, name, arguments: args } = request;
      this.#all.push({ id, name, arguments: args, turn, request, isTaken: false });
    }
    this.#size += requests.length;
    return turn;
  }

  /** The request that `take` would give. */
  find(clues: Clues, rules: readonly Rule[]): Request | undefined {
    return this.#find(clues, rules)?.request;
  }

  /** Without rules, the clues are a result's. */
  take(clues: Clues, rules: readonly Rule[] = clues.id ? RESULT_WITH_ID : RESULT_WITHOUT_ID): Request | undefined {
    const found = this.#find(clues, rules);
    if (!found) return undefined;
    found.isTaken = true;
    if (--this.#size === 0) this.#keep([]);
    return found.request;
  }

  /** Those that nothing has taken, the latest reply's first. */
  left(): Request[] {
    return this.#all.flatMap(({ request, isTaken }) => (isTaken ? [] : [request])).reverse();
  }

  #keep(waiting: Waiting<Request>[]): void {
    this.#all = waiting;
    this.#size = waiting.length;
    this.#indexes = new Map();
  }

  #find({ id, name, arguments: args, turn = this.#turn }: Clues, rules: readonly Rule[]): Waiting<Request> | undefined {
    if (this.isEmpty) return undefined;
    const clues = { id, name, arguments: args, turn };
    // Most often one request is waiting, and needs no index.
    const only = this.#all.length === 1 ? this.#all[0] : undefined;
    for (const rule of rules) {
      // Arguments can be long, and add nothing to an id that one request has.
      if (rule === WHOLE_CALL && (only || args === undefined || this.#meeting(clues, ID).length < 2)) continue;
      const found = only ? meets(only, clues, rule) && only : this.#meeting(clues, rule).at(-1);
      if (found) return found;
    }
    return undefined;
  }

  /** The last one, if any, is not taken. */
  #meeting(clues: Clues, rule: Rule): Waiting<Request>[] {
    const wanted = keyOf(clues, rule);
    if (wanted === undefined) return [];
    const index = this.#indexes.get(rule) ?? { lists: new Map<string, Waiting<Request>[]>(), size: 0 };
    this.#indexes.set(rule, index);
    for (const waiting of this.#all.slice(index.size)) {
      const key = waiting.isTaken || (waiting.id && rule.includes("noId")) ? undefined : keyOf(waiting, rule);
      if (key !== undefined) addTo(index.lists, key, waiting);
    }
    index.size = this.#all.length;
    const list = index.lists.get(wanted) ?? [];
    while (list.at(-1)?.isTaken) list.pop();
    return list;
  }
}

export const cluesOf = ({ toolCallId, name }: Message, turn?: number): Clues => ({ id: toolCallId, name, turn });

/** The call that each tool message answers. */
export function callsAnswered(messages: Message[]): Map<Message, ToolCall> {
  const requests = new Requests<ToolCall>();
  const answered = new Map<Message, ToolCall>();
  for (const message of messages) {
    if (message.role === "assistant") requests.ask(message.toolCalls ?? []);
    const call = message.role === "tool" && requests.take(cluesOf(message));
    if (call) answered.set(message, call);
  }
  return answered;
}

/** The tool message that answers each call. */
export function pairResults(messages: Message[]): Map<ToolCall, Message> {
  return new Map([...callsAnswered(messages)].map(([message, call]) => [call, message]));
}
