import { Link } from "@tanstack/react-router";
import { RotateCcw, Trash2, Zap } from "lucide-react";
import { request, useApi, useWrite } from "../../api/client.js";
import { usePermissions } from "../../api/session.js";
import type { Scoring } from "../../api/types.js";
import { formatCost, formatCount, formatDateTime, plural, shortId, tidy } from "../../lib/format.js";
import { traceLink } from "../../traces/links.js";
import { Button } from "../../ui/button.js";
import { Checkbox, SelectField, TextField } from "../../ui/form.js";
import { Card, Facts } from "../../ui/page.js";
import { Failure, Notice } from "../../ui/states.js";
import { Ago } from "../../ui/time.js";
import type { Entered } from "../../ui/write-form.js";
import { DialogButton } from "./dialog-buttons.js";
import { EvaluatorsCard } from "./evaluators.js";
import { FormCard } from "./form-card.js";
import { Held } from "./held.js";
import { Item, Items } from "./items.js";
import { saveScoring } from "./save.js";

const LIVE_MS = 5000;
const SHOWN_ERRORS = 5;

const PROVIDERS = {
  openai: "OpenAI",
  anthropic: "Anthropic",
  ollama: "Ollama",
  vllm: "vLLM",
  lmstudio: "LM Studio",
  "openai-compat": "Another server with OpenAI's API",
};

export function JudgeSection() {
  return (
    <Held query={useApi("/scoring", undefined, { everyMs: LIVE_MS })}>
      {(scoring) => (
        <>
          <JudgeCard scoring={scoring} />
          <EvaluatorsCard scoring={scoring} />
          <BudgetCard scoring={scoring} />
          {(scoring.judge || scoring.status.failed > 0) && <StatusCard scoring={scoring} />}
        </>
      )}
    </Held>
  );
}

const saveJudge = (scoring: Scoring, { text, optional, ticked }: Entered) =>
  saveScoring(scoring, {
    judge: {
      model: `${text("provider")}:${text("model")}`,
      baseUrl: optional("baseUrl") ?? null,
      apiKey: optional("apiKey") ?? (ticked("forgetKey") ? null : undefined),
    },
  });

function JudgeCard({ scoring }: { scoring: Scoring }) {
  const { judge } = scoring;
  const [provider, ...model] = judge?.model.split(":") ?? [];
  const test = useWrite(() => request("POST", "/scoring/test"));
  const actions = judge && (
    <>
      <Button icon={Zap} busy={test.isPending} onClick={() => test.mutate()}>
        Test
      </Button>
      <DialogButton
        icon={Trash2}
        label="Remove…"
        title="Remove the judge?"
        action="Remove"
        danger
        write={() => saveScoring(scoring, { judge: null })}
      >
        <p>Its key is forgotten, and no more traces are sent to it. The scores that it gave stay.</p>
      </DialogButton>
    </>
  );
  return (
    <FormCard
      title="Judge model"
      description="It scores a sample of live runs, explains a trace and reruns a model call. Redacted traces are sent to it. With no judge, nothing is sent out and all the rest works."
      stored={judge}
      save={(entered) => saveJudge(scoring, entered).then(test.reset)}
      actions={actions}
    >
      {judge?.needsApiKey && (
        <Notice tone="warning">
          The stored API key is encrypted under a key that this server lacks, so the judge rests. Enter it again.
        </Notice>
      )}
      <div className="fields" data-pairs>
        <SelectField label="Provider" name="provider" defaultValue={provider}>
          {Object.entries(PROVIDERS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
        <TextField label="Model" name="model" placeholder="e.g. gpt-4.1-mini" defaultValue={model.join(":")} required />
        <TextField
          label="Base URL"
          name="baseUrl"
          type="url"
          hint="Empty for the provider's usual address."
          defaultValue={judge?.baseUrl ?? ""}
        />
        <div className="field">
          <TextField
            label="API key"
            name="apiKey"
            type="password"
            autoComplete="new-password"
            placeholder={judge?.hasApiKey ? "Stored. Type another to replace it." : undefined}
            hint={judge?.hasApiKey ? undefined : "It is never shown again."}
          />
          {(judge?.hasApiKey || judge?.needsApiKey) && <Checkbox label="Forget the stored key" name="forgetKey" />}
        </div>
      </div>
      <Failure error={test.error} />
      {judge && test.data && <Notice tone="ok">{test.data.model} answered.</Notice>}
    </FormCard>
  );
}

function BudgetCard({ scoring }: { scoring: Scoring }) {
  const { sampleRate, dailyBudget } = scoring;
  const save = ({ number }: Entered) =>
    saveScoring(scoring, {
      sampleRate: tidy((number("sample") ?? 0) / 100),
      dailyBudget: { usd: number("usd") ?? 0, calls: number("calls") ?? 0 },
    });
  const amount = { type: "number", min: 0, required: true };
  return (
    <FormCard
      title="Sample and budget"
      description="The judge rests once either limit is reached, until midnight UTC."
      stored={[sampleRate, dailyBudget]}
      save={save}
    >
      <div className="fields">
        <TextField
          {...amount}
          label="Runs to judge, %"
          name="sample"
          step="any"
          max={100}
          defaultValue={tidy(sampleRate * 100)}
        />
        <TextField {...amount} label="Dollars a day" name="usd" step="any" defaultValue={dailyBudget.usd} />
        <TextField {...amount} label="Calls a day" name="calls" defaultValue={dailyBudget.calls} />
      </div>
    </FormCard>
  );
}

function StatusCard({ scoring: { status, dailyBudget } }: { scoring: Scoring }) {
  const { today, hasPrice, queued, failed, errors } = status;
  const retry = useWrite(() => request("POST", "/scoring/retry"));
  const again = usePermissions().canWrite && failed > 0 && (
    <Button icon={RotateCcw} busy={retry.isPending} onClick={() => retry.mutate()}>
      Try the failed again
    </Button>
  );
  const spent = `${formatCost(today.costUsd)} of ${formatCost(dailyBudget.usd)}`;
  return (
    <Card title="Today" actions={again}>
      {today.exhausted && (
        <Notice tone="warning">
          The budget is spent until {formatDateTime(today.resetsAt)}. Skipped: {plural(today.skipped, "evaluation")}.
        </Notice>
      )}
      <Facts
        facts={[
          ["Calls", `${formatCount(today.calls)} of ${formatCount(dailyBudget.calls)}`],
          ["Spent", hasPrice ? spent : "This model has no known price, so only the calls are limited."],
          ["Waiting", formatCount(queued)],
          ["Failed", formatCount(failed)],
        ]}
      />
      <Failure error={retry.error} />
      {errors.length > 0 && (
        <Items>
          {errors.slice(0, SHOWN_ERRORS).map(({ traceId, evaluator, message, time }) => {
            const detail = (
              <>
                {evaluator} · <Ago time={time} />
              </>
            );
            return (
              <Item key={`${evaluator} ${traceId}`} title={message} detail={detail}>
                <Link {...traceLink(traceId)} className="link mono">
                  {shortId(traceId)}
                </Link>
              </Item>
            );
          })}
        </Items>
      )}
    </Card>
  );
}
