import { z } from "zod";
import type { Pipeline } from "../../pipeline/index.js";
import { isSpent } from "../../store/monitoring/budget.js";
import { requireRevision, revisionOf } from "../../store/revisions.js";
import { asBadGateway, budgetResetsAt, callJudge, clientOf, hasPrice } from "../monitoring/judge.js";
import {
  changedJudge,
  changeScoring,
  onlineEvaluators,
  scoringChangeSchema,
  scoringOf,
} from "../monitoring/scoring-settings.js";
import { defineRoute } from "../route.js";
import { described, sentRevision } from "./schemas.js";

async function shown(pipeline: Pipeline, project: string) {
  const stored = await scoringOf(pipeline.store, project);
  const { judge, ...settings } = stored;
  const usage = await pipeline.store.monitoring.judgeUsage(project);
  const key = judge?.apiKey && pipeline.store.keyring.open(judge.apiKey);
  return {
    judge: judge && {
      model: judge.model,
      baseUrl: judge.baseUrl,
      hasApiKey: !!key,
      needsApiKey: key === undefined || undefined,
    },
    ...settings,
    revision: revisionOf(stored),
    status: {
      today: { ...usage, exhausted: isSpent(usage, settings.dailyBudget), resetsAt: budgetResetsAt() },
      hasPrice: judge !== null && hasPrice(judge, (await pipeline.getSettings(project)).prices),
      ...(await pipeline.store.monitoring.evaluationStatus(project)),
    },
  };
}

type Scoring = Awaited<ReturnType<typeof shown>>;

const scoringView = described<Scoring>(
  "`judge` (without its key), `sampleRate`, `dailyBudget`, `evaluators`, `revision`, and in `status` today's use and the errors.",
);

export const scoringRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/v1/scoring",
    summary: "Gives the project's judge and online evaluators, with the state of their budget and queue.",
    access: "viewer",
    response: scoringView,
    handle: ({ pipeline, project }) => shown(pipeline, project),
  }),

  defineRoute({
    method: "PATCH",
    path: "/api/v1/scoring",
    summary: "Replaces the fields that are given. A stored key stays only while the provider and URL do.",
    access: "owner",
    body: scoringChangeSchema.extend({ revision: sentRevision }),
    response: scoringView,
    async handle({ project, body: { revision, ...given }, ...services }) {
      const { judge, ...change } = given;
      const { pipeline } = services;
      if (change.evaluators) await onlineEvaluators(change.evaluators, pipeline.plugins);
      await changeScoring(pipeline.store, project, (stored) => {
        requireRevision(revision, stored, Object.keys(given));
        if (!judge) return { ...stored, ...change, judge: judge === null ? null : stored.judge };
        const changed = changedJudge(pipeline.store, stored.judge, judge);
        // Throws for a model or a URL that could not be called.
        clientOf(services, project, changed);
        return { ...stored, ...change, judge: changed };
      });
      return shown(pipeline, project);
    },
  }),

  defineRoute({
    method: "POST",
    path: "/api/v1/scoring/test",
    summary: "Makes one small call to the saved judge.",
    access: "owner",
    lane: "read",
    response: z.object({ model: z.string() }),
    async handle({ project, ...services }) {
      const scoring = await scoringOf(services.store, project);
      const { model } = await callJudge(services, project, scoring, { messages: "Reply with OK." }).catch(asBadGateway);
      return { model };
    },
  }),

  defineRoute({
    method: "POST",
    path: "/api/v1/scoring/retry",
    summary: "Queues the failed evaluations again.",
    access: "member",
    response: z.object({ queued: z.int() }),
    handle: async ({ pipeline, project }) => ({ queued: await pipeline.store.monitoring.retryEvaluations(project) }),
  }),
];
