import { z } from "zod";
import { DIMENSIONS } from "../../store/types.js";
import { defineRoute } from "../route.js";
import { pageQuery, timeRangeQuery } from "./schemas.js";

const orUnknown = z.number().nullable();

const figures = z.object({
  runs: z.int(),
  calls: z.int(),
  errors: z.int(),
  errorRate: orUnknown,
  flagged: z.int().describe("Runs with an error or a warning among their findings."),
  findingRate: orUnknown,
  p50Ms: orUnknown,
  p95Ms: orUnknown,
  inputTokens: orUnknown,
  outputTokens: orUnknown,
  costUsd: orUnknown,
  costIsPartial: z.boolean(),
  scores: z.array(z.object({ name: z.string(), count: z.int(), mean: z.number() })),
});
const series = z.array(figures.extend({ time: z.number() }));
const breakdowns = z.array(figures.extend({ name: z.string(), series: series.optional() }));

const groupPage = z.object({
  groups: z.array(
    z.object({
      id: z.string(),
      runs: z.int(),
      errors: z.int(),
      flagged: z.int(),
      firstSeen: z.number(),
      lastSeen: z.number(),
      costUsd: orUnknown,
      inputTokens: orUnknown,
      outputTokens: orUnknown,
      worstHealth: z.number(),
      agents: z.array(z.string()),
    }),
  ),
  nextCursor: z.string().nullable(),
});

export const overviewRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/v1/overview",
    summary: "Gives runs, rates, latency, tokens, cost and scores over time, and by agent, model and tool.",
    access: "viewer",
    query: timeRangeQuery.safeExtend({
      by: z.enum(DIMENSIONS).optional(),
      points: z.coerce.number().int().min(1).max(96).optional().describe("The most points in a series."),
    }),
    response: z.object({
      from: z.number(),
      to: z.number(),
      stepMs: z.number(),
      hasTraces: z.boolean(),
      total: figures,
      series,
      agents: breakdowns,
      models: breakdowns,
      tools: breakdowns,
    }),
    handle: ({ store, project, query }) => store.overview(project, query),
  }),

  defineRoute({
    method: "GET",
    path: "/api/v1/conversations",
    summary: "Lists the groups of runs that share a session id. The search `session:ID` gives the runs.",
    access: "viewer",
    query: pageQuery,
    response: groupPage,
    handle: ({ store, project, query }) => store.listConversations(project, query),
  }),

  defineRoute({
    method: "GET",
    path: "/api/v1/users",
    summary: "Lists the agents' users. The search `user:ID` gives a user's runs.",
    access: "viewer",
    query: pageQuery,
    response: groupPage,
    handle: ({ store, project, query }) => store.listUsers(project, query),
  }),

  defineRoute({
    method: "DELETE",
    path: "/api/v1/users/:id",
    summary: "Deletes all of one user's traces.",
    access: "owner",
    lane: "background",
    response: z.object({ deleted: z.int() }),
    handle: async ({ pipeline, project, params }) => ({ deleted: await pipeline.deleteUser(project, params.id) }),
  }),
];
