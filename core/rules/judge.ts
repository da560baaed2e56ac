import type { Json } from "../model/index.js";
import { type CompiledRule, outcomeOfStop } from "./compile.js";
import type { Outcome } from "./demand.js";
import { argumentsOf, type Ledger, type Source } from "./ledger.js";
import { type Read, Scope } from "./scope.js";
import type { Tally } from "./tally.js";

export interface ProposedCall {
  name: string;
  /** Undefined where they were not recorded. */
  args: Json | undefined;
  /** Epoch milliseconds. Without it, a rule that reads `now` is not checked. */
  time?: number | undefined;
  where?: Omit<Source, "from"> | undefined;
}

export interface Verdict {
  rule: CompiledRule;
  standing: "breached" | "unchecked";
  /** The rule's name, or else the demand that is at issue. */
  name: string;
  /** A sentence that names the rule, without the rule's own `message`. It may quote the values that were read. */
  message: string;
  /** What a breached rule read. */
  reads: Read[];
}

export interface JudgeOptions {
  tally?: Tally | undefined;
  /** Asked on each breach. Where it says no, the verdict has no `reads`, which saves a second pass. */
  explains?: ((rule: CompiledRule) => boolean) | undefined;
}

type Finding = NonNullable<Outcome> & { title?: string };

function findingOf({ when, demands }: CompiledRule, scope: Scope): Finding | "skipped" | "kept" {
  let whenStop: Outcome;
  try {
    if (when && !when.test(scope)) return "skipped";
  } catch {
    whenStop = outcomeOfStop(scope);
    if (whenStop?.breach) return whenStop;
  }
  let finding: Finding | undefined;
  for (const { check, title } of demands) {
    let outcome: Outcome;
    scope.stops = {};
    try {
      outcome = check(scope);
    } catch {
      outcome = outcomeOfStop(scope);
    }
    if (outcome && (outcome.breach || !finding)) finding = { ...outcome, title };
    if (outcome?.breach) break;
  }
  // A call that meets every demand keeps the rule whether or not it applies.
  return finding ? (whenStop ?? finding) : "kept";
}

/** The rules that a call would breach, or that cannot be checked on it. It leaves the ledger as it is, and never throws. */
export function judge(
  rules: readonly CompiledRule[],
  ledger: Ledger,
  call: ProposedCall,
  { tally, explains }: JudgeOptions = {},
): Verdict[] {
  const verdicts: Verdict[] = [];
  const subject = {
    name: call.name,
    args: argumentsOf(call.args),
    time: call.time,
    source: { from: call.name, ...call.where },
  };
  for (const rule of rules) {
    if (!rule.appliesTo(call.name)) continue;
    const scope = new Scope(ledger, subject, tally && ((field, isFound) => tally.addField(rule, field, isFound)));
    const finding = findingOf(rule, scope);
    if (typeof finding === "string") {
      tally?.addCall(rule, finding);
      continue;
    }
    const standing = finding.breach ? "breached" : "unchecked";
    tally?.addCall(rule, standing);
    const name = rule.rule.name ?? finding.title ?? rule.name;
    if (standing === "unchecked") {
      const message = `The rule "${name}" could not be checked on ${call.name}: ${finding.unchecked}.`;
      verdicts.push({ rule, standing, name, message, reads: [] });
      continue;
    }
    // Noting what is read costs more than reading it, so only a breach pays for that.
    const noted = explains?.(rule) === false ? undefined : scope.explaining();
    const { breach = finding.breach } = noted ? (findingOf(rule, noted) as Finding) : finding;
    const message = `${call.name} ${breach}, against the rule "${name}".`;
    verdicts.push({ rule, standing, name, message, reads: noted?.reads ?? [] });
  }
  return verdicts;
}

/** Each of the `neverSay` words that a reply holds, with its place in the text. */
export function judgeReply(rules: readonly CompiledRule[], text: string, tally?: Tally) {
  return rules.flatMap((rule) => {
    const verdicts = rule.neverSay.flatMap(({ title, pattern }): (Verdict & { range: [number, number] })[] => {
      const match = pattern.exec(text);
      if (!match) return [];
      const name = rule.rule.name ?? title;
      const message = `The reply says "${match[0]}", against the rule "${name}".`;
      return [
        { rule, standing: "breached", name, message, reads: [], range: [match.index, match.index + match[0].length] },
      ];
    });
    if (verdicts.length > 0) tally?.addReply(rule);
    return verdicts;
  });
}
