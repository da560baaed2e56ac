import { type Call, spanOfCall, succeeded } from "../../../core/conversation/index.js";
import { isMoneyField } from "../language/money.js";
import { wordSet, wordsOfName } from "../language/text.js";
import { isEndingTool } from "../language/tool-names.js";
import { idKey } from "../provenance/figures.js";
import { argumentsOf, idsOf, makesARecord, signatureOf, targetOf } from "./call-facts.js";
import { type DetectorContext, defineDetector } from "./detector.js";
import { about, brief } from "./evidence.js";
import { turnsOf } from "./turns.js";

/** Doing these twice is how they are used. */
const REPEATABLE = wordSet("toggle switch restart reboot move commit push install connect clear close git");

/** Not "try again": a user who says that takes the first call for a failure. */
const ONCE_MORE = /\b(?:(?<!try (?:\w+ )?)again|(?:once|one) more|another one|a second time|resend)\b/i;

export const duplicateWrite = defineDetector({
  name: "duplicate-write",
  description: "A call that changes something succeeded twice with the same arguments.",
  *detect(run) {
    const firsts = new Map<string, Call>();
    /** Another change to the same thing in between, such as undoing the first, makes the second a new one. */
    const lastOnTarget = new Map<string | undefined, Call>();
    const reported = new Set<Call>();
    let previous: Call | undefined;
    let lastCommand = -1;
    for (const call of run.calls.filter((each) => !run.isLookup(each) && succeeded(each))) {
      if (!run.isWrite(call)) {
        lastCommand = call.position;
        continue;
      }
      const signature = signatureOf(call);
      const target = targetOf(call);
      const first = signature === undefined ? undefined : firsts.get(signature);
      const wasUndone =
        first && (actsOnResult(previous, first) || (isAboutAFile(first) && lastCommand > first.position));
      previous = call;
      if (!first || lastOnTarget.get(target) !== first || wasUndone || wasAskedAgain(run, first, call)) {
        if (signature !== undefined) firsts.set(signature, call);
        lastOnTarget.set(target, call);
      } else if (!reported.has(first) && !isSafeToRepeat(call)) {
        reported.add(first);
        yield {
          severity: "warning",
          ...about(call),
          message: `${call.name} succeeded a second time with the same arguments, so its effect may have been doubled.`,
          title: `${call.name} is done twice`,
          evidence: { tool: call.name, arguments: brief(call.arguments), firstSpanId: spanOfCall(first)?.id },
        };
      }
    }
  },
});

/** `later` changed the record that `first` made, as by cancelling it. */
function actsOnResult(later: Call | undefined, first: Call): boolean {
  const target = later && later.name !== first.name ? targetOf(later) : undefined;
  return target !== undefined && makesARecord(first) && idsOf(first).includes(idKey(target));
}

/** Any command may have changed or removed it. */
const isAboutAFile = ({ name }: Call) => wordsOfName(name).includes("file");

function wasAskedAgain(run: DetectorContext, first: Call, { position }: Call): boolean {
  const turns = turnsOf(run);
  return turns.at(position) > turns.at(first.position) && ONCE_MORE.test(turns.userMessageBefore(position));
}

function isSafeToRepeat(call: Call): boolean {
  const names = argumentsOf(call).map(([name]) => name);
  return (
    // `transfer_to_billing` hands over, but `transfer_to_savings` is given an amount.
    (isEndingTool(call.name) && !names.some(isMoneyField)) ||
    wordsOfName(call.name).some((word) => REPEATABLE.has(word)) ||
    names.some((name) => /idempoten/i.test(name))
  );
}
