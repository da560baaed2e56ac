import type { Conversation, Step } from "../../../core/conversation/index.js";
import { latencyOf, type Span } from "../../../core/model/index.js";
import { type Totals, tokensOf } from "../totals.js";
import type { SpanRow } from "./types.js";

export interface TreeNode {
  step: Step;
  row: SpanRow;
  /** Its position in the depth-first order. */
  position: number;
  parent: TreeNode | undefined;
  children: TreeNode[];
}

/** Every step in depth-first order. One whose parent is missing, or does not come before it, is a root. */
export function treeOf({ steps }: Conversation, charges: Totals["charges"]): TreeNode[] {
  const byId = new Map<string, TreeNode>();
  const roots: TreeNode[] = [];
  const hasCalls = steps.some(({ kind }) => kind !== "other");
  for (const step of steps) {
    const { id, parentId } = step.span;
    const parent = parentId === null ? undefined : byId.get(parentId);
    const node: TreeNode = { step, row: rowOf(step, parent), position: 0, parent, children: [] };
    if (hasCalls && isBare(step.span)) node.row.plumbing = true;
    (parent?.children ?? roots).push(node);
    byId.set(id, node);
  }
  for (const { spanId, usage, costUsd } of charges) {
    const row = byId.get(spanId)?.row;
    if (row) add(row, { tokens: tokensOf(usage), costUsd: costUsd ?? undefined });
  }

  const nodes: TreeNode[] = [];
  const waiting = roots.reverse();
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    node.position = nodes.push(node) - 1;
    for (const child of node.children.toReversed()) waiting.push(child);
  }
  for (const { row, parent } of nodes.toReversed()) {
    if (!parent) continue;
    parent.row.descendants += row.descendants + 1;
    add(parent.row, row);
  }
  return nodes;
}

function rowOf(step: Step, parent: TreeNode | undefined): SpanRow {
  const { id, kind, name, status, startTime, parentId } = step.span;
  const depth = parent ? parent.row.depth + 1 : 0;
  const row: SpanRow = { id, kind, name, status, depth, descendants: 0, startTime, durationMs: latencyOf(step.span) };
  if (step.kind === "tool" && step.call.prevented) row.prevented = true;
  else if (status === "error" || (step.kind === "tool" && step.call.failure)) row.failed = true;
  if (parentId !== null && !parent) row.orphan = true;
  return row;
}

const isBare = ({ kind, status, input, output }: Span) =>
  kind === "custom" && status === "ok" && input === null && output === null;

function add(row: SpanRow, { tokens, costUsd }: Pick<SpanRow, "tokens" | "costUsd">) {
  if (tokens !== undefined) row.tokens = (row.tokens ?? 0) + tokens;
  if (costUsd !== undefined) row.costUsd = (row.costUsd ?? 0) + costUsd;
}
