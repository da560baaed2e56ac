// Accuracy and speed of the default redactor: `npm run bench:redaction [-- --quick] [-- --errors]`.
import { createHash } from "node:crypto";
import { createRedactor } from "../../dist/sdk/src/index.js";
import { dataFolder, realRuns } from "../support/shared-data.mjs";
import { startTable } from "../support/table.mjs";
import { changedFacts, readRecords, score } from "./accuracy.mjs";
import { codingMasks, labelOf } from "./coding.mjs";
import { AGENTLENS, bestTimes, HARD_UNITS, inTurn, PERSONAL, repeated } from "./speed.mjs";

const quick = process.argv.includes("--quick");
const runs = (await realRuns()).map(({ messages }) => messages);
const redact = createRedactor();
const row = startTable();
const showErrors = (errors) => process.argv.includes("--errors") && errors.length > 0 && console.error(errors);
const share = (errors, total) => 1 - errors.length / total;
const shown = (errors, total) => `${share(errors, total).toFixed(3)} (${total - errors.length}/${total})`;
const recalled = ({ missed, values }) => `recall ${shown(missed, values)}`;

const prose = score(
  ["presidio-synth-v2", "pl-pii-bench"].flatMap((name) => readRecords(dataFolder, name)),
  redact,
);
for (const [measure, type, recall, precision, beside] of [
  ["E-mail addresses", "email", 0.98, 0.98],
  ["IBANs", "iban", 0.98, 0.98],
  ["US social security numbers", "ssn", 0.98, 0.98],
  ["Cards", "card_number", 0.8, 0, "Presidio, as published: recall 0.77"],
  ["Phones in prose", "phone", 0.7, 0.9, "Presidio, as published: recall 0.25, precision 0.41"],
]) {
  const { values, masks, missed, wrong } = prose[type];
  row({
    measure,
    beside,
    reach: `recall ${recall.toFixed(2)}${precision ? `, precision ${precision.toFixed(2)}` : ""}`,
    result: `${recalled(prose[type])}, precision ${shown(wrong, masks)}`,
    met: share(missed, values) >= recall && share(wrong, masks) >= precision,
  });
  showErrors([...missed, ...wrong]);
}

const examples = readRecords(dataFolder, "libphonenumber-examples");
const international = score(
  examples.filter(({ text }) => text.startsWith("+")),
  redact,
).phone;
row({
  measure: "Phones that start with +",
  reach: "recall 0.99",
  result: recalled(international),
  met: share(international.missed, international.values) >= 0.99,
});
showErrors(international.missed);
const national = examples.filter(({ style }) => style === "national");
row({ measure: "National phone numbers with no words around them", result: recalled(score(national, redact).phone) });
const labelled = score(national, (phone) => redact({ phone }).phone).phone;
row({ measure: "The same under the key `phone`", result: recalled(labelled) });
showErrors(labelled.missed);

const uuidOf = (seed) =>
  createHash("md5")
    .update(String(seed))
    .digest("hex")
    .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
const harmless = Array.from({ length: 10_000 }, (_, index) => [String(1748503543012 + index), uuidOf(index)]).flat();
const masked = harmless.filter((text) => redact(text) !== text);
row({
  measure: "10,000 timestamps and 10,000 UUIDs",
  reach: "none masked",
  result: `${masked.length} masked`,
  met: masked.length === 0,
});
showErrors(masked);

const facts = runs.map((messages) => changedFacts(messages, redact(messages)));
const changed = facts.flatMap((run) => run.changed);
row({
  measure: `Ids, dates, prices and zip codes in ${runs.length} real runs`,
  reach: "none changed",
  result: `${changed.length} of ${facts.reduce((sum, run) => sum + run.total, 0).toLocaleString("en")} changed`,
  met: changed.length === 0,
});
showErrors(changed);

const coding = codingMasks(dataFolder, redact);
row({
  measure: `Masks in ${Math.round(coding.characters / 1e6)} MB of coding agents' logs`,
  result: `${coding.counts.map(([type, count]) => `${count} ${type}`).join(", ")}; ${coding.all.length} distinct`,
});
const labels = coding.sample.map(labelOf);
row({
  measure: `A sample of ${labels.length} distinct ones, model-labelled`,
  result: ["needless", "madeUp", "real", "unlabelled"]
    .map((label) => `${labels.filter((each) => each === label).length} ${label.replace("Up", " up")}`)
    .join(", "),
});
showErrors(coding.sample.filter((_, index) => ["needless", "unlabelled"].includes(labels[index])));

// One call a message, so that nothing is reused from the messages before.
const texts = runs.flat().flatMap(({ content }) => (typeof content === "string" ? content : []));
const megabytes = texts.reduce((sum, text) => sum + text.length, 0) / 1e6;
const jobs = [redact, inTurn([...AGENTLENS, ...PERSONAL]), inTurn(AGENTLENS)].map(
  (mask) => () => texts.map((text) => mask(text)),
);
const [ours, thirteen, ten] = bestTimes(jobs, quick ? 2 : 7);
const rate = (ms) => `${Math.round((megabytes * 1000) / ms)} MB/s`;
const speedRow = (patterns, ms, reach) =>
  row({
    measure: "Speed on the real runs' messages",
    beside: `${patterns}, in turn: ${rate(ms)}`,
    reach,
    result: `${(ms / ours).toFixed(1)}× (${rate(ours)})`,
    met: ms / ours >= 3,
  });
speedRow("agentlens's ten patterns, e-mail, phone and card", thirteen, "3×");
speedRow("those ten alone", ten);

const megabyte = quick ? 1e5 : 1e6;
const base64 = createHash("shake256", { outputLength: 7.5 * megabyte })
  .update("seed")
  .digest("base64url");
const inputs = [
  ["real messages", texts.join("\n")],
  ["base64url", base64],
  ...HARD_UNITS.map((unit) => [`\`${unit.trim()}\` repeated`, unit]),
];
const growth = inputs.map(([name, unit]) => {
  const sizes = [repeated(unit, megabyte), repeated(unit, 10 * megabyte)];
  const [small, large] = bestTimes(
    sizes.map((text) => () => redact(text)),
    3,
  );
  return { name, ratio: large / small, large };
});
showErrors(growth.map(({ name, ratio, large }) => `${name}: ${ratio.toFixed(1)}×, ${Math.round(large)} ms`));
growth.sort((a, b) => a.ratio - b.ratio);
const [median, worst] = [growth[growth.length >> 1], growth.at(-1)];
row({
  measure: `Time for ${megabyte / 1e5} MB over time for ${megabyte / 1e6} MB, on ${growth.length} kinds of text`,
  reach: "about 10× (15× at most)",
  result: `median ${median.ratio.toFixed(1)}×, most ${worst.ratio.toFixed(1)}× (${worst.name})`,
  met: worst.ratio <= 15,
});
