import { compileRules, MOST_RULES, type Rule, ruleFaults } from "../../../core/rules/index.js";
import type { Judge } from "../evaluators/evaluator.js";
import type { AnalysisSettings } from "../settings.js";
import { Briefs, rulesFromPrompts } from "./from-prompt.js";
import { FEWEST_RUNS, Habits, NEARLY_ALWAYS } from "./habits.js";
import { BY_VERDICT, type Marking, markOf, type PastRuns } from "./past-run.js";
import { type RuleResult, type TrialResult, tryRules } from "./trial.js";
import { VocabularyReader } from "./vocabulary.js";

/** One from history has a `reason`, and one from a prompt a `quote`. */
interface Offer {
  rule: Rule;
  reason?: string;
  quote?: string;
}

export type Suggestion = Offer & { result: RuleResult };

export interface Suggestions extends Pick<TrialResult, "score" | "tried" | "notices"> {
  suggestions: Suggestion[];
}

export interface SuggestOptions {
  /** Its rules are not suggested again. */
  settings: Pick<AnalysisSettings, "rules" | "tools">;
  marking?: Marking | undefined;
  judge?: Judge | undefined;
}

/** The same for rules that demand the same, however they are named or spelt. */
function demandOf({ name: _, ...rule }: Rule): string {
  const demands = compileRules([rule]).map(({ name }) => name);
  return JSON.stringify([demands, rule.tool, rule.when, rule.require]).replace(/\s/g, "");
}

/** The engine must bear a habit out, in the runs that are not known to be bad. */
function isKept({ applied, flagged, unchecked }: RuleResult): boolean {
  const judged = applied.runs - applied.bad - unchecked;
  return judged >= FEWEST_RUNS && judged - (flagged.runs - flagged.bad) >= judged * NEARLY_ALWAYS;
}

const worthOf = ({ result: { flagged } }: Suggestion) => flagged.bad - flagged.good;

/** Reads the history twice: to learn from it, and to try what was learnt. Those that flag most bad runs come first. */
export async function suggestRules(history: () => PastRuns, options: SuggestOptions): Promise<Suggestions> {
  const { settings, marking = BY_VERDICT, judge } = options;
  const [habits, briefs, reader] = [new Habits(settings.tools), new Briefs(), new VocabularyReader()];
  for await (const run of history()) {
    if (markOf(run, marking) !== "bad") habits.add(run);
    if (judge) for (const each of [briefs, reader]) each.add(run);
  }
  const written = judge && (await rulesFromPrompts(judge, briefs.list(), reader.vocabulary()));
  const known = new Set(settings.rules.map(demandOf));
  const isNew = (demand: string) => !known.has(demand) && known.add(demand);
  const offers: Offer[] = [...(written?.offers ?? []), ...habits.candidates()]
    .filter(({ rule }) => ruleFaults(rule).length === 0 && isNew(demandOf(rule)))
    .slice(0, MOST_RULES);

  const trial = await tryRules(compileRules(offers.map(({ rule }) => rule)), history(), marking);
  const suggestions = offers
    .map((offer, at) => ({ ...offer, result: trial.rules[at] as RuleResult }))
    .filter(({ quote, result }) => quote !== undefined || isKept(result))
    .sort((a, b) => worthOf(b) - worthOf(a));
  const notices = [...trial.notices, ...(written?.notices ?? [])];
  if (suggestions.length === 0) {
    notices.push(
      `Nothing to suggest. A habit shows once a tool has made a change in ${FEWEST_RUNS} runs not marked bad.`,
    );
  }
  return { score: trial.score, tried: trial.tried, suggestions, notices };
}
