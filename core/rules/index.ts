export { type CompiledRule, compileRules, MOST_RULES, RulesError } from "./compile.js";
export { type Action, type Objection, objectionsOf, refusalOf } from "./decision.js";
export { judge, judgeReply, type ProposedCall, type Verdict } from "./judge.js";
export { type Entry, Ledger, type Source } from "./ledger.js";
export { type EarlierRuns, judgeRun, ledgerOf, messagesInInput, type Run, type RunOptions } from "./replay.js";
export { RULE_FIELDS, type Rule, type RuleFault, ruleFaults, tidied, UNKNOWN_FIELD } from "./rule.js";
export type { Read } from "./scope.js";
export { type RuleStatistics, Tally } from "./tally.js";
