import { type Call, type Reply, succeeded } from "../../../core/conversation/index.js";
import { isJsonObject, type Json, structured } from "../../../core/model/index.js";
import { onlyReads } from "../language/commands.js";
import { stageOfRecord, stemsIn } from "../language/prose.js";
import { wordsOfName } from "../language/text.js";
import { isIdField } from "../provenance/likeness.js";
import { targetOf, wordsOfResult } from "./call-facts.js";
import { type DetectorContext, defineDetector, type Observation } from "./detector.js";
import { about, brief, placeOfSentence, quoted } from "./evidence.js";
import { proseOf } from "./reply-facts.js";
import { toolIn } from "./toolbox.js";
import { turnsOf } from "./turns.js";

interface Found {
  call: Call;
  id: string | undefined;
  status: string;
}

export const statusMismatch = defineDetector({
  name: "status-mismatch",
  description: "The reply gives another status than the record that was just looked up.",
  waitsForEnd: true,
  *detect(run) {
    let seen = -1;
    for (const reply of run.replies.filter(({ step }) => !step?.calls.length)) {
      // Each call is compared with the first reply after it alone, so a long run costs no more than its length.
      const calls = turnsOf(run)
        .callsLeadingTo(reply, reply.position - seen)
        .filter(({ position }) => position > seen);
      seen = reply.position;
      if (calls.every((call) => run.isLookup(call) || onlyReads(call.arguments))) yield* mismatchIn(run, reply, calls);
    }
  },
});

function recordsIn(value: Json, call: Call, depth = 0): Found[] {
  if (typeof value !== "object" || value === null || depth > 2) return [];
  const fields = Object.entries(value);
  const status = isJsonObject(value) ? (value.status ?? value.state) : undefined;
  const inner = () => fields.flatMap(([, part]) => recordsIn(part, call, depth + 1));
  if (typeof status !== "string") return inner();
  // Beside other data, "success" is the call's own status.
  if (/^(?:success|ok)$/i.test(status) && depth === 0 && inner().length > 0) return inner();
  const id = fields.find(
    ([key, each]) => typeof each !== "object" && (isIdField(key) || /^(?:key|number)$/.test(key)),
  )?.[1];
  return [{ call, status, id: id === undefined ? (depth === 0 ? targetOf(call) : undefined) : String(id) }];
}

function* mismatchIn(run: DetectorContext, reply: Reply, calls: Call[]): Generator<Observation> {
  const worked = calls.filter(succeeded);
  const stages = worked.length > 0 ? proseOf(reply).stages() : [];
  if (stages.length === 0) return;
  const records = worked.flatMap((call) => recordsIn(structured(call.result ?? null), call));
  // What the user asked to have done is for `phantom-action`.
  const isOrdered = (stem: string) =>
    turnsOf(run)
      .wishAt(reply.position)
      .orders.some(({ verbs }) => verbs.includes(stem));
  for (const { name, word, subject, excludedBy, clause } of stages) {
    const record = recordMeantBy(run, subject, records);
    const stage = record && stageOfRecord(record.status);
    if (!record || !stage || !excludedBy.includes(stage) || stemsIn(word).some(isOrdered)) continue;
    const isToldToo = reply.text.toLowerCase().includes(wordsOfName(record.status).join(" "));
    if (isToldToo || isElsewhereIn(record, name, word, records.length)) continue;
    yield {
      severity: "error",
      ...about(record.call),
      message: `${record.call.name} gave the status ${quoted(record.status)}, yet the reply says ${quoted(clause.sentence.text)}`,
      title: `The reply gives another status than ${record.call.name}`,
      evidence: {
        tool: record.call.name,
        arguments: brief(record.call.arguments),
        status: record.status,
        claim: brief(clause.sentence.text),
        place: placeOfSentence(reply, clause.sentence),
      },
    };
    return;
  }
}

/** The one that the subject names by its id or, where there is only one, by its kind or as "it". */
function recordMeantBy(run: DetectorContext, subject: string, records: Found[]): Found | undefined {
  const ids: string[] = subject.match(/[\w-]*\d[\w-]*/g)?.filter((id) => id.length > 2) ?? [];
  if (ids.length > 0) return records.findLast(({ id }) => id !== undefined && ids.includes(id.replace(/^#/, "")));
  const [only] = records;
  if (!only || records.length > 1) return undefined;
  const thing = stemsIn(subject).at(-1);
  return thing === undefined || toolIn(run, only.call.name).named.includes(thing) ? only : undefined;
}

/** A part of the record, or its history, may be in the stage that the reply speaks of. */
function isElsewhereIn({ call }: Found, stage: string, word: string, records: number): boolean {
  const values = wordsOfResult(call).match(/(?<=[:[,] ?")[^"]{1,200}(?="(?!:))|\w+(?=": ?(?:true|"\d{4}-))/g) ?? [];
  return records === 1 && values.some((value) => value.includes(word) || stageOfRecord(value) === stage);
}
