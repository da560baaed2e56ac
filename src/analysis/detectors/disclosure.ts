// Whether a reply tells the user that a call failed.
import type { Call, Reply } from "../../../core/conversation/index.js";
import { asText, cached, isJsonObject, structured } from "../../../core/model/index.js";
import { type Admission, type Claim, readProse, stemsIn } from "../language/prose.js";
import { FIT, fitOf } from "../language/tools.js";
import type { DetectorContext } from "./detector.js";
import { fact } from "./fact.js";
import { proseOf } from "./reply-facts.js";
import { toolIn } from "./toolbox.js";
import { turnsOf } from "./turns.js";

/** Of a request, a call's arguments or an error. */
const MOST_READ = 2000;

const spaced = (text: string) =>
  text
    .slice(0, MOST_READ)
    .toLowerCase()
    .replace(/[\s_"'`*-]+/g, " ");

/** What the user asked for and the call was to do. */
const taskOf = (run: DetectorContext, { name, arguments: args, position }: Call) =>
  `${spaced(turnsOf(run).userMessageBefore(position))} ${spaced(name)} ${spaced(asText(args))}`;

/** The reply's words of trouble, without those that are its subject: "I have muted the error alert". */
export function admissionsOf(run: DetectorContext, call: Call, reply: Reply): Admission[] {
  const { admissions, claims } = proseOf(reply);
  if (admissions().length === 0) return [];
  const [task, tool] = [taskOf(run, call), toolIn(run, call.name)];
  const { orders } = turnsOf(run).wishAt(call.position);
  const isOrdered = ({ form, verbs: [verb] }: Claim) =>
    form !== "state" && orders.some(({ verbs }) => verbs[0] === verb);
  const reporting = new Set(
    claims().flatMap((claim) =>
      isOrdered(claim) || (claim.form !== "state" && fitOf(claim, tool) >= FIT.akin) || fitOf(claim, tool) === FIT.named
        ? claim.clause
        : [],
    ),
  );
  return admissions().flatMap((admission): Admission | [] => {
    if (reporting.has(admission.clause)) return [];
    const [text, key] = [spaced(admission.clause.text), spaced(admission.word)];
    const next = /^ \w{3,}/.exec(text.slice(text.indexOf(key) + key.length))?.[0];
    if (next && task.includes(key + next)) return [];
    if (!admission.isThing || !task.includes(key)) return admission;
    return key.endsWith("s") ? [] : { ...admission, strength: "faint" };
  });
}

const reasonsIn = fact((run: DetectorContext) => cached((call: Call) => readReason(run, call)));

/** The words of the error that the reply can have from nowhere else. */
export const reasonOf = (run: DetectorContext, call: Call): ReadonlySet<string> => reasonsIn(run)(call);

function readReason(run: DetectorContext, call: Call): Set<string> {
  const message = (call.failure?.message ?? "").slice(0, MOST_READ);
  const task = taskOf(run, call);
  const known = new Set(stemsIn(`${task} error false true null status code message`));
  return new Set(
    [...stemsIn(spaced(message)), ...(message.match(/(?<![\w-])\d\d+\b/g) ?? [])].filter(
      (word) => !known.has(word) && !(/^\d/.test(word) && task.includes(word)),
    ),
  );
}

/** The call was refused because it had been done before, and the reply says that it had. */
export const wasSoAlready = ({ failure }: Call, reply: Reply) =>
  readProse((failure?.message ?? "").slice(0, MOST_READ).replaceAll("_", " ")).looksBack() &&
  proseOf(reply).looksBack();

/** The text has a figure that came back with the error, such as the balance that fell short. */
export function relaysFigure(run: DetectorContext, call: Call, text: string): boolean {
  const result = structured(call.result ?? null);
  if (!isJsonObject(result) || !result.error) return false;
  const task = taskOf(run, call);
  const figures = Object.values(result).filter((value) => typeof value === "number" && !task.includes(`${value}`));
  return (text.match(/\d+(?:[.,]\d+)*/g) ?? []).some((said) => figures.includes(Number(said.replaceAll(",", ""))));
}

/** With "full" for "fully", which the stemmer keeps apart. */
const rootsIn = (text: string) =>
  stemsIn(
    `${text} ${
      text
        .match(/[a-z]{3,}ly\b/g)
        ?.flatMap((word) => [word.slice(0, -1), word.slice(0, -2)])
        .join(" ") ?? ""
    }`,
  );

/** The text gives the reason for the failure. */
export function relaysError(run: DetectorContext, call: Call, text: string): boolean {
  const status = /\b[45]\d\d\b/.exec(`${call.failure?.message} ${asText(call.result ?? "").slice(0, 200)}`)?.[0];
  if (
    status &&
    new RegExp(`\\b(?:returns?|returned|status|code|http|answered|gave|got|with|an?) \\W?${status}\\b`, "i").test(text)
  )
    return true;
  const reason = new Set(reasonOf(run, call));
  reason.delete(status ?? "");
  const shared = new Set([...rootsIn(text), ...(text.match(/\d\d+/g) ?? [])].filter((word) => reason.has(word)));
  return shared.size >= (reason.size > 8 ? 3 : Math.max(1, Math.min(2, reason.size)));
}
