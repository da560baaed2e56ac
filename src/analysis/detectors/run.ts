import type { Call, Conversation, Reply } from "../../../core/conversation/index.js";
import { asText, cached, canonicalJson, indexAfter, type Json, lazy, structured } from "../../../core/model/index.js";
import type { History } from "../history.js";
import { type Claim, claimsIn } from "../language/claims.js";
import { isHidden, type Sentence, sentencesOf } from "../language/text.js";
import { type Effect, effectOf, matchesTool } from "../language/tool-names.js";
import { idKey } from "../provenance/figures.js";
import { spellingOf } from "../provenance/passages.js";
import { type Traced, traceValues } from "../provenance/tracer.js";
import type { ProvenanceOptions } from "../provenance/types.js";
import { needsSource } from "../provenance/values.js";
import type { Rule } from "../rules.js";
import type { Summary } from "../summary.js";
import { targetOf } from "./call-facts.js";
import { Recovery } from "./recovery.js";
import { Turns } from "./turns.js";

/** Of one reply. One that claims more than this is a listing. */
const MOST_CLAIMS = 30;

const startOf = (value: Json | undefined) => asText(value ?? "").slice(0, 20_000);

interface RunContext {
  rules: Rule[];
  tools: { read: string[]; write: string[] };
  measures: Pick<Summary, keyof History>;
  history: History;
  provenance: ProvenanceOptions;
  /** The run has ended or gone quiet. */
  settled: boolean;
  /** The run went quiet without ending. */
  abandoned: boolean;
}

/** A conversation with the facts that several detectors need, each worked out once and only if asked for. */
export class Run {
  /** The calls of this run, without those of earlier runs in its history. */
  readonly calls: Call[];
  readonly turns: Turns;
  readonly recovery = new Recovery(this);
  readonly sentencesOf = cached((reply: Reply) => sentencesOf(reply.text));
  readonly claimsOf = cached((reply: Reply): Claim[] =>
    this.sentencesOf(reply).flatMap(claimsIn).slice(0, MOST_CLAIMS),
  );
  readonly targetOf = cached(targetOf);
  /** A call's arguments, as a text in which an id's key can be looked for. */
  readonly idsGivenTo = cached((call: Call) => idKey(startOf(call.arguments)));
  /** The same, with the start of its result. */
  readonly idsOf = cached((call: Call) => `${this.idsGivenTo(call)} ${idKey(startOf(call.result))}`);
  /** The start of a call's result in lower case, without the fields that are false or empty. */
  readonly wordsOfResult = cached((call: Call) =>
    startOf(call.result)
      .toLowerCase()
      .replace(/"\w{1,80}": ?(?:false|null)/g, ""),
  );

  readonly effectOf = cached((tool: string): Effect => {
    const { read, write } = this.context.tools;
    if (write.some((pattern) => matchesTool(pattern, tool))) return "write";
    return read.some((pattern) => matchesTool(pattern, tool)) ? "read" : effectOf(tool);
  });

  /** Equal for calls known to be the same. Undefined where the arguments are masked, cut or not recorded. */
  readonly signatureOf = cached((call: Call): string | undefined => {
    if (call.arguments === null) return undefined;
    const args = canonicalJson(structured(call.arguments));
    return isHidden(args) ? undefined : `${call.name} ${args}`;
  });

  private values: Traced[] | undefined;
  private readonly inventions = lazy(() => {
    const offsets = new Map<Reply, number>();
    for (const { owner, grounding, value } of this.traced.toReversed()) {
      const isFigure = value.figure.kind !== "quotation" && /\d/.test(spellingOf(value));
      if ("reply" in owner && "missing" in grounding && isFigure) offsets.set(owner.reply, value.start);
    }
    return offsets;
  });

  constructor(
    readonly conversation: Conversation,
    readonly context: RunContext,
  ) {
    this.calls = conversation.calls.filter((call) => !call.inherited);
    this.turns = new Turns(conversation, this.calls);
  }

  /** The values that could be findings, with their sources. */
  get traced(): Traced[] {
    this.values ??= traceValues(this.conversation, this.context.provenance, needsSource);
    return this.values;
  }

  sentenceAt(reply: Reply, offset: number): Sentence {
    const sentences = this.sentencesOf(reply);
    return sentences[indexAfter(sentences, offset, ({ start }) => start) - 1] ?? { text: "", start: offset };
  }

  /** Where a reply first gives a figure that has no source. */
  inventionIn(reply: Reply): number | undefined {
    return this.inventions().get(reply);
  }

  isLookup(call: Call): boolean {
    return call.span?.kind === "retrieval" || this.effectOf(call.name) === "read";
  }

  isWrite(call: Call): boolean {
    return call.span?.kind !== "retrieval" && this.effectOf(call.name) === "write";
  }
}
