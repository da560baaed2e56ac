import { useState } from "react";
import { isJsonObject, type JsonObject, parseJson } from "../../../../core/model/index.js";
import type { Scoring } from "../../api/types.js";
import { Badge } from "../../ui/badge.js";
import { SelectField, TextArea, TextField } from "../../ui/form.js";
import { Card } from "../../ui/page.js";
import type { Entered } from "../../ui/write-form.js";
import { AddButton, EditButton, RemoveButton } from "./dialog-buttons.js";
import { Item, Items } from "./items.js";
import { saveScoring } from "./save.js";

interface Kind {
  type: string;
  label: string;
  about: string;
  needsJudge?: true;
  /** The one option that it cannot do without. */
  option?: { name: string; label: string; isNumber?: true };
}

const criteria = { name: "criteria", label: "Criteria" };
const limit = (name: string, label: string) => ({ name, label, isNumber: true }) as const;

/** The evaluators that make sense for any live run. The rest are given as JSON. */
const KINDS: Kind[] = [
  {
    type: "llm_rubric",
    label: "Your own rubric",
    about: "The judge grades a run by your criteria.",
    needsJudge: true,
    option: criteria,
  },
  {
    type: "llm_pass_fail",
    label: "Your own yes or no",
    about: "The judge says whether a run meets your criteria.",
    needsJudge: true,
    option: criteria,
  },
  { type: "task_completion", label: "Task completion", about: "Did the agent do what was asked?", needsJudge: true },
  {
    type: "faithfulness",
    label: "Faithfulness",
    about: "Do the replies follow from what the agent was told?",
    needsJudge: true,
  },
  { type: "hallucination", label: "No made-up values", about: "Every id, amount and date has a source." },
  { type: "no_findings", label: "No findings", about: "No detector found an error or a warning." },
  { type: "no_error", label: "No error", about: "No step threw." },
  {
    type: "latency_budget",
    label: "Latency limit",
    about: "The run is quick enough.",
    option: limit("max_ms", "Most milliseconds"),
  },
  {
    type: "cost_budget",
    label: "Cost limit",
    about: "The run is cheap enough.",
    option: limit("max_usd", "Most dollars"),
  },
  { type: "max_steps", label: "Step limit", about: "The run is short enough.", option: limit("limit", "Most steps") },
];

/** Undefined for an evaluator with more in it than its kind's fields can show. */
function kindOf(spec: JsonObject): Kind | undefined {
  const kind = KINDS.find(({ type }) => type === spec.type);
  return Object.keys(spec).every((key) => ["type", "name", kind?.option?.name].includes(key)) ? kind : undefined;
}

function specOf({ text, optional, number }: Entered): JsonObject {
  const kind = KINDS.find(({ type }) => type === text("type"));
  if (!kind) {
    const spec = parseJson(text("json"));
    if (isJsonObject(spec)) return spec;
    throw new Error('This is not a JSON object, such as { "type": "contains", "text": "sorry" }.');
  }
  const [name, { option }] = [optional("name"), kind];
  return {
    type: kind.type,
    ...(name && { name }),
    ...(option && { [option.name]: option.isNumber ? (number("option") ?? 0) : text("option") }),
  };
}

function detailOf(spec: JsonObject): string {
  const kind = kindOf(spec);
  if (!kind) return JSON.stringify(spec);
  return kind.option ? `${kind.option.label}: ${spec[kind.option.name]}` : kind.about;
}

export function EvaluatorsCard({ scoring }: { scoring: Scoring }) {
  const { evaluators, judge } = scoring;
  const save = (list: JsonObject[]) => saveScoring(scoring, { evaluators: list });
  const add = (
    <AddButton
      title="New evaluator"
      action="Add the evaluator"
      write={async (entered) => save([...evaluators, specOf(entered)])}
    >
      <EvaluatorFields spec={{ type: "llm_rubric" }} />
    </AddButton>
  );
  return (
    <Card
      title="Online evaluators"
      description="Each gives live runs a score. Those that need no judge see every run, at no cost."
      actions={add}
    >
      <Items empty="None. Live runs get no scores but those that you send.">
        {evaluators.map((spec, index) => {
          const name = String(spec.name ?? spec.type);
          const title = (
            <>
              {name}{" "}
              {kindOf(spec)?.needsJudge && (
                <Badge tone={judge ? "accent" : "neutral"}>{judge ? "Judge" : "Waits for a judge"}</Badge>
              )}
            </>
          );
          return (
            <Item key={name} title={title} detail={detailOf(spec)}>
              <EditButton
                label={`Edit ${name}`}
                title="Edit the evaluator"
                write={async (entered) => save(evaluators.with(index, specOf(entered)))}
              >
                <EvaluatorFields spec={spec} />
              </EditButton>
              <RemoveButton
                label={`Remove ${name}`}
                title="Remove this evaluator?"
                write={() => save(evaluators.toSpliced(index, 1))}
              >
                <p>
                  New runs get no <b>{name}</b> score. Those that have one keep it.
                </p>
              </RemoveButton>
            </Item>
          );
        })}
      </Items>
    </Card>
  );
}

function EvaluatorFields({ spec }: { spec: JsonObject }) {
  const [type, setType] = useState(kindOf(spec)?.type ?? "");
  const kind = KINDS.find((one) => one.type === type);
  const option = kind?.option && {
    label: kind.option.label,
    name: "option",
    required: true,
    defaultValue: String(spec[kind.option.name] ?? ""),
  };
  return (
    <>
      <SelectField
        label="Kind"
        name="type"
        hint={kind?.about}
        value={type}
        onChange={({ target }) => setType(target.value)}
      >
        {KINDS.map((one) => (
          <option key={one.type} value={one.type}>
            {one.label}
          </option>
        ))}
        <option value="">Any other, as JSON</option>
      </SelectField>
      {option &&
        (kind.option?.isNumber ? (
          <TextField key={type} {...option} type="number" step="any" min={0} />
        ) : (
          <TextArea {...option} />
        ))}
      {kind ? (
        <TextField
          label="Name of the score"
          name="name"
          placeholder={type}
          autoComplete="off"
          defaultValue={String(spec.name ?? "")}
        />
      ) : (
        <TextArea
          label="Evaluator"
          name="json"
          rows={6}
          hint="As in a suite."
          spellCheck={false}
          defaultValue={JSON.stringify(spec, null, 2)}
          required
        />
      )}
    </>
  );
}
