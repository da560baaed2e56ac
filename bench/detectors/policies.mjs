// What the policies in policies/ flag in the runs of their domains.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { analysisSettingsSchema } from "../../dist/src/analysis/settings.js";
import { analysisOf, percent } from "./runs.mjs";

/** In percent of the runs. */
const REACH = { airline: { leastFailed: 30, mostPassed: 10 }, retail: {} };

const read = (name) => readFileSync(new URL(`policies/${name}`, import.meta.url), "utf8");
const { verdicts } = JSON.parse(read("verdicts.json"));

/** A domain's rules, and its runs, each with its `breaches` and whether some rule was `unchecked`. */
export function judgedByPolicy(domain, all) {
  const settings = analysisSettingsSchema.parse(parse(read(`${domain}.yaml`)));
  const runs = all
    .filter((run) => run.domain === domain)
    .map((run) => {
      const metadata = { edition: run.id.startsWith("tau2-") ? 2 : 1 };
      const { findings, unchecked = [] } = analysisOf(run.messages, { settings, metadata }).summary;
      const ofRules = ({ detector }) => detector === "rule";
      return { ...run, breaches: findings.filter(ofRules), unchecked: unchecked.filter(ofRules) };
    });
  return { rules: settings.rules, runs };
}

const share = (runs, counts) => percent(runs.filter(counts).length, runs.length);
const isFlagged = ({ breaches }) => breaches.length > 0;

/** Gives `row` the figures of each policy, then those of each rule that flags a run. */
export function reportPolicies(all, row) {
  for (const [domain, { leastFailed, mostPassed }] of Object.entries(REACH)) {
    const { rules, runs } = judgedByPolicy(domain, all);
    const [failed, passed] = [false, true].map((outcome) => runs.filter((run) => run.passed === outcome));
    const rate = (some) => (100 * some.filter(isFlagged).length) / some.length;
    for (const [outcome, some, reach, met] of [
      ["failed", failed, leastFailed && `${leastFailed}%`, rate(failed) >= leastFailed],
      ["passed", passed, mostPassed && `${mostPassed}% or fewer`, rate(passed) <= mostPassed],
    ]) {
      const beside = `with a rule not checked: ${share(some, ({ unchecked }) => unchecked.length > 0)}`;
      row(`${outcome} ${domain} runs that its ${rules.length} rules flag`, beside, reach, share(some, isFlagged), met);
    }

    const labels = passed.filter(isFlagged).map(({ id }) => verdicts[id]?.verdict ?? "unread");
    const count = (label) => labels.filter((each) => each === label).length;
    const others = [...new Set(labels)]
      .filter((label) => label !== "breach")
      .map((label) => `${label}: ${count(label)}`);
    const real = `${count("breach")} of ${labels.length}`;
    row(`those passed ${domain} runs that do breach the policy (model-labelled)`, others.join(", "), "", real);

    for (const { name } of rules) {
      const breaks = ({ breaches }) => breaches.some(({ evidence }) => evidence.rule === name);
      if (!runs.some(breaks)) continue;
      row(
        `failed ${domain} runs against "${name}"`,
        `passed runs: ${share(passed, breaks)}`,
        "",
        share(failed, breaks),
      );
    }
  }
}
