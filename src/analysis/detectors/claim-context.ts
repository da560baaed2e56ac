import type { Message } from "../../../core/model/index.js";
import { lazy } from "../../../core/model/index.js";
import { type Deed, readProse, statedIn } from "../language/prose.js";
import { isEndingTool } from "../language/tool-names.js";
import {
  FIT,
  fitOf,
  isKnownDeed,
  isVague,
  kindOf,
  kindsOf,
  scoreOf,
  sharedThings,
  type Tool,
} from "../language/tools.js";
import type { DetectorContext } from "./detector.js";
import { offeredIn, toolIn } from "./toolbox.js";
import { turnsOf } from "./turns.js";

/** Beyond this, a message is a pasted document. */
const LONGEST_MESSAGE = 5000;
const NEVER = Number.POSITIVE_INFINITY;

/** What a run says, outside its calls, about the things that could be done in it. Each part is read when first needed. */
export class ClaimContext {
  /** The tools that change something, offered or used. */
  readonly writeTools: Tool[];
  /** One of its tools changes something, or may. */
  readonly canChange: boolean;
  /** The agent can change something, or was seen to use some tool. */
  readonly hasTools: boolean;

  /** Each message once, with the position at which a model first saw it. Replies of this run are left out. */
  private readonly messages = lazy(() => {
    const seen = new Set<string | null | undefined>([null, undefined]);
    const fresh: { role: Message["role"]; text: string; position: number }[] = [];
    for (const { response, newMessages, index: position } of this.run.modelSteps) {
      for (const {
        message: { role, content },
      } of newMessages)
        if (role !== "tool" && !seen.has(content) && seen.add(content))
          fresh.push({ role, text: content ?? "", position });
      seen.add(response?.content);
    }
    return fresh;
  });

  private readonly from = (role: Message["role"]) => this.messages().filter((message) => message.role === role);
  private readonly claimsIn = (text: string) => readProse(text.slice(0, LONGEST_MESSAGE)).claims();

  /** For each kind of deed and each tool, whether the user had asked for it by some position. */
  private readonly asked = lazy(() =>
    earliest(this.from("user"), (text) =>
      turnsOf(this.run)
        .wishIn(text)
        .orders.flatMap((order) => [...this.keysOf(order), ...(this.isChange(order) ? ["a change"] : [])]),
    ),
  );
  private readonly told = lazy(() => earliest(this.from("user"), (text) => this.claimsIn(text).flatMap(kindsOf)));
  private readonly reported = lazy(() => this.from("assistant").flatMap(({ text }) => this.claimsIn(text)));
  private readonly stated = lazy(() => {
    const given = this.messages().filter(({ role }) => role !== "assistant");
    return new Set(given.flatMap(({ role, text }) => statedIn(text, role === "system").map(kindOf)));
  });

  /** Hand-made spans that are named as changes. */
  private readonly traced: Tool[];

  constructor(private readonly run: DetectorContext) {
    const writers = (names: string[]) =>
      [...new Set(names)].filter((name) => run.effectOf(name) === "write").map((name) => toolIn(run, name));
    this.writeTools = writers([...offeredIn(run), ...run.allCalls.map(({ name }) => name)]);
    this.canChange =
      this.writeTools.length > 0 ||
      offeredIn(run).some((name) => run.effectOf(name) === "unknown" && !isEndingTool(name));
    this.hasTools = this.canChange || run.calls.length > 0;
    const handMade = run.steps.filter(
      ({ kind, span }) => kind === "other" && span.kind === "custom" && span.status === "ok",
    );
    this.traced = writers(handMade.map(({ span }) => span.name));
  }

  /** The agent's tool for just this deed. */
  toolFor(deed: Deed): Tool | undefined {
    const fitting = this.writeTools.filter(
      (tool) =>
        fitOf(deed, tool) >= FIT.akin ||
        (isVague(deed) && deed.verbs.length > 0 && sharedThings(deed, tool).length > 0),
    );
    return fitting.sort((a, b) => scoreOf(deed, b) - scoreOf(deed, a))[0];
  }

  /** An order that it takes a tool to carry out. */
  isChange(order: Deed): boolean {
    return isKnownDeed(order) || this.toolFor(order) !== undefined;
  }

  wasAsked(deed: Deed, position: number): boolean {
    return this.keysOf(deed).some((key) => this.asked()(key, position));
  }

  wasAskedOf({ name }: Tool, position: number): boolean {
    return this.asked()(`tool ${name}`, position);
  }

  wasAnyChangeAsked(position: number): boolean {
    return this.asked()("a change", position);
  }

  /** The user said that it was done. */
  wasTold(deed: Deed, position: number): boolean {
    return kindsOf(deed).some((kind) => this.told()(kind, position));
  }

  /** The agent said so in an earlier run, whose calls we may not have. */
  wasReported(deed: Deed): boolean {
    const kinds = kindsOf(deed);
    return this.reported().some((claim) => isVague(deed) || kindsOf(claim).some((kind) => kinds.includes(kind)));
  }

  /** The system prompt, or data pasted into a message, has it as done. */
  isStated(deed: Deed): boolean {
    return kindsOf(deed).some((kind) => this.stated().has(kind));
  }

  isTraced(deed: Deed): boolean {
    return this.traced.some((step) => fitOf(deed, step) > FIT.none);
  }

  private keysOf(deed: Deed): string[] {
    const tool = this.toolFor(deed);
    return [...kindsOf(deed), ...(tool ? [`tool ${tool.name}`] : [])];
  }
}

/** Whether a message has given a key by some position. Messages are read only as far as the answer needs. */
function earliest(messages: { text: string; position: number }[], keysIn: (text: string) => string[]) {
  const positions = new Map<string, number>();
  let read = 0;
  return (wanted: string, by: number): boolean => {
    for (let next = messages[read]; next && next.position <= by && !positions.has(wanted); next = messages[++read]) {
      for (const key of keysIn(next.text)) if (!positions.has(key)) positions.set(key, next.position);
    }
    return (positions.get(wanted) ?? NEVER) <= by;
  };
}
