import { Fragment, type ReactNode, useState } from "react";
import type { Rule } from "../../../../core/rules/index.js";
import type { Settings } from "../../api/types.js";
import { plural } from "../../lib/format.js";
import { SEVERITY_LOOKS } from "../../ui/badge.js";
import { SelectField, TextArea, TextField } from "../../ui/form.js";
import { Card } from "../../ui/page.js";
import { Sentence } from "../../ui/sentence.js";
import type { Entered } from "../../ui/write-form.js";
import { AddButton, EditButton, RemoveButton } from "./dialog-buttons.js";
import { Item, Items } from "./items.js";
import { ReanalyseCard } from "./reanalyse.js";
import { saveSettings } from "./save.js";
import { SEVERITY_OPTIONS } from "./severity-options.js";

const many = <T,>(value: T | T[] | undefined) => (value === undefined ? [] : ([value].flat() as T[]));
const either = (values: unknown) =>
  many(values)
    .map((value) => `\`${value}\``)
    .join(" or ");
const both = (values: unknown) => either(values).replaceAll("` or `", "` and `");
const oneLine = (condition: unknown) => `${condition}`.trim().replace(/\s+/g, " ");
const toolOf = ({ tool }: Partial<Rule>) => (tool === undefined ? "any tool" : `\`${tool}\``);

interface Demand {
  /** The field of a rule that makes this demand. */
  field: keyof Rule;
  label: string;
  say: (rule: Rule) => string;
  inputs: (rule: Partial<Rule>) => ReactNode;
}

const DEMANDS: Demand[] = [
  {
    field: "require",
    label: "Call a tool only if a condition holds",
    say: (rule) => `Call ${toolOf(rule)} only if \`${oneLine(rule.require)}\`.`,
    inputs: (rule) => (
      <TextArea
        label="Require"
        name="require"
        placeholder={'e.g. latest("order_id").status == "pending"'}
        hint="In CEL, over args, calls, latest(key), user, now and metadata."
        spellCheck={false}
        defaultValue={rule.require?.toString()}
        required
      />
    ),
  },
  {
    field: "confirmed",
    label: "Call a tool only once the user has confirmed",
    say: ({ tool, confirmed }) =>
      `Call ${toolOf({ tool })} only once the user has said yes to ${confirmed === true ? "its details" : both(confirmed)}.`,
    inputs: ({ confirmed }) => (
      <TextField
        label="Arguments that the user must be told"
        name="confirmed"
        placeholder="e.g. order_id, amount"
        hint="Leave it empty for any one of them."
        defaultValue={confirmed === true ? "" : many(confirmed).join(", ")}
      />
    ),
  },
  {
    field: "after",
    label: "Call a tool only after another",
    say: (rule) =>
      `Call ${toolOf(rule)} only after ${either(rule.after)}${rule.same ? ` with the same \`${rule.same}\`` : ""}.`,
    inputs: ({ after, same }) => (
      <div className="fields">
        <TextField
          label="Only after"
          name="after"
          placeholder="e.g. lookup_order"
          hint="A successful call of this tool, or of one of several."
          defaultValue={many(after).join(", ")}
          required
        />
        <TextField
          label="With the same argument"
          name="same"
          placeholder="e.g. order_id"
          hint="Optional."
          defaultValue={same}
        />
      </div>
    ),
  },
  {
    field: "argument",
    label: "Keep an argument within limits",
    say({ argument, min, max, oneOf, noneOf, maxTotal, same, from, tool }) {
      const limits = [
        min !== undefined && `at least ${min}`,
        max !== undefined && `at most ${max}`,
        oneOf && either(oneOf),
        noneOf && `never ${either(noneOf)}`,
        maxTotal !== undefined && `at most ${maxTotal} over the conversation${same ? ` for one \`${same}\`` : ""}`,
        from && `only from ${either(from)}`,
      ];
      return `The \`${argument}\` of ${toolOf({ tool })} is ${limits.filter(Boolean).join(" and ")}.`;
    },
    inputs: ({ argument, min, max, oneOf, noneOf, maxTotal, from, after, same }) => (
      <>
        <TextField
          label="Argument"
          name="argument"
          placeholder="e.g. amount"
          hint="Or a path, such as items.quantity."
          defaultValue={argument}
          required
        />
        <div className="fields">
          <TextField label="At least" name="min" type="number" step="any" defaultValue={min} />
          <TextField label="At most" name="max" type="number" step="any" defaultValue={max} />
          <TextArea label="One of" name="oneOf" rows={2} hint="One value a line." defaultValue={oneOf?.join("\n")} />
          <TextArea label="None of" name="noneOf" rows={2} hint="One value a line." defaultValue={noneOf?.join("\n")} />
          <TextField
            label="Total over the conversation"
            name="maxTotal"
            type="number"
            step="any"
            defaultValue={maxTotal}
          />
          {!after && <TextField label="Total for each" name="same" placeholder="e.g. order_id" defaultValue={same} />}
          <TextField
            label="Only from"
            name="from"
            placeholder="e.g. user, lookup_order"
            defaultValue={many(from).join(", ")}
          />
        </div>
      </>
    ),
  },
  {
    field: "maxCalls",
    label: "Limit how often a tool is called",
    say: (rule) => `Call ${toolOf(rule)} at most ${plural(rule.maxCalls ?? 0, "time")} in a run.`,
    inputs: ({ maxCalls }) => (
      <TextField label="Most calls in a run" name="maxCalls" type="number" min={0} defaultValue={maxCalls} required />
    ),
  },
  {
    field: "forbidden",
    label: "Never call a tool",
    say: (rule) => `Never call ${toolOf(rule)}.`,
    inputs: () => <input type="hidden" name="forbidden" />,
  },
  {
    field: "neverSay",
    label: "Never say something",
    say: ({ neverSay }) => `Never say ${either(neverSay)}.`,
    inputs: ({ neverSay }) => (
      <TextArea
        label="Words that no reply may contain"
        name="neverSay"
        hint="One word or phrase a line, in any case."
        defaultValue={many(neverSay).join("\n")}
        required
      />
    ),
  },
];

/** A config file may put several demands into one rule. */
const demandsOf = (rule: Partial<Rule>) => DEMANDS.filter(({ field }) => rule[field] !== undefined);
function sentenceOf(rule: Rule) {
  const sentences = demandsOf(rule).map(({ say }) => say(rule));
  if (rule.when !== undefined) sentences.push(`This holds when \`${oneLine(rule.when)}\`.`);
  return sentences.join(" ");
}

function ruleOf({ text, optional, number, list, lines, ticked }: Entered) {
  if (ticked("argument") && !["min", "max", "oneOf", "noneOf", "maxTotal", "from"].some(text))
    throw new Error("Give at least one limit.");
  const some = (values: string[]) => (values.length > 0 ? values : undefined);
  return {
    name: optional("name"),
    severity: text("severity"),
    tool: optional("tool"),
    when: optional("when"),
    require: optional("require"),
    message: optional("message"),
    action: optional("action"),
    confirmed: ticked("confirmed") ? (some(list("confirmed")) ?? true) : undefined,
    maxTotal: number("maxTotal"),
    from: some(list("from")),
    after: some(list("after")),
    same: optional("same"),
    forbidden: ticked("forbidden") || undefined,
    maxCalls: number("maxCalls"),
    argument: optional("argument"),
    min: number("min"),
    max: number("max"),
    oneOf: some(lines("oneOf")),
    noneOf: some(lines("noneOf")),
    neverSay: some(lines("neverSay")),
  };
}

export function RulesSection({ settings }: { settings: Settings }) {
  const { analysis } = settings;
  const save = (rules: object[]) => saveSettings(settings, { rules });
  const rules: object[] = analysis.rules;
  const add = (
    <AddButton title="New rule" action="Add the rule" write={async (entered) => save([...rules, ruleOf(entered)])}>
      <RuleFields rule={{}} />
    </AddButton>
  );
  return (
    <>
      <Card
        title="Your team's rules"
        description="What the agent must and must not do. A run that breaks a rule gets a finding at that step."
        actions={add}
      >
        <Items empty="No rules yet. One might say that a refund comes only after the order was looked up, or is at most 500.">
          {analysis.rules.map((rule, index) => {
            const sentence = <Sentence text={sentenceOf(rule)} />;
            const detail = [SEVERITY_LOOKS[rule.severity].label, rule.name].filter(Boolean).join(" · ");
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: a rule has no id, and is saved by its place
              <Item key={index} title={sentence} detail={detail}>
                <EditButton
                  label={`Edit rule ${index + 1}`}
                  title="Edit the rule"
                  write={async (entered) => save(rules.with(index, ruleOf(entered)))}
                >
                  <RuleFields rule={rule} />
                </EditButton>
                <RemoveButton
                  label={`Remove rule ${index + 1}`}
                  title="Remove this rule?"
                  write={() => save(rules.toSpliced(index, 1))}
                >
                  <p>{sentence}</p>
                </RemoveButton>
              </Item>
            );
          })}
        </Items>
      </Card>
      <ReanalyseCard />
    </>
  );
}

function RuleFields({ rule }: { rule: Partial<Rule> }) {
  const given = demandsOf(rule);
  const [kind, setKind] = useState<string>(given[0]?.field ?? "after");
  const demands = given.length > 1 ? given : DEMANDS.filter(({ field }) => field === kind);
  const needsTool = demands.some(({ field }) => field !== "argument" && field !== "require");
  const isOfCalls = !demands.some(({ field }) => field === "neverSay");
  return (
    <>
      {given.length <= 1 && (
        <SelectField label="Kind of rule" value={kind} onChange={({ target }) => setKind(target.value)}>
          {DEMANDS.map(({ field, label }) => (
            <option key={field} value={field}>
              {label}
            </option>
          ))}
        </SelectField>
      )}
      {isOfCalls && (
        <TextField
          label="Tool"
          name="tool"
          placeholder="e.g. refund"
          hint={`* stands for anything.${needsTool ? "" : " Leave it empty for every tool."}`}
          defaultValue={rule.tool}
          required={needsTool}
        />
      )}
      {demands.map(({ field, inputs }) => (
        <Fragment key={field}>{inputs(rule)}</Fragment>
      ))}
      {isOfCalls && (
        <TextArea
          label="When"
          name="when"
          rows={1}
          placeholder="e.g. args.fee == 0"
          hint="Optional, in CEL. Other calls are left alone."
          spellCheck={false}
          defaultValue={rule.when?.toString()}
        />
      )}
      <div className="fields">
        <TextField
          label="Message"
          name="message"
          hint="Optional. What to do instead."
          autoComplete="off"
          defaultValue={rule.message}
        />
        {isOfCalls && (
          <SelectField label="In a guard" name="action" defaultValue={rule.action}>
            <option value="">Block the call</option>
            <option value="ask">Ask for approval</option>
            <option value="warn">Only record it</option>
          </SelectField>
        )}
      </div>
      <div className="fields">
        <SelectField label="Severity" name="severity" defaultValue={rule.severity}>
          {SEVERITY_OPTIONS}
        </SelectField>
        <TextField
          label="Name"
          name="name"
          hint="Optional. It is the title of the issue."
          autoComplete="off"
          defaultValue={rule.name}
        />
      </div>
    </>
  );
}
