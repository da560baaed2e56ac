import {
  Bot,
  Box,
  Database,
  type LucideIcon,
  ScrollText,
  ShieldCheck,
  Sparkles,
  Unlink,
  User,
  Wrench,
} from "lucide-react";
import type { Role, SpanKind } from "../../../../core/model/index.js";
import type { SpanRow } from "../../../../src/analysis/views/types.js";
import { formatCompact, formatCost, formatDuration } from "../../lib/format.js";
import { isProblem } from "../../traces/outcome.js";
import { Badge, LookBadge, SEVERITY_LOOKS, STATUS_LOOKS } from "../../ui/badge.js";
import type { TraceModel } from "./trace-model.js";
import { useTrace } from "./trace-state.js";

export const KINDS: Record<SpanKind, { label: string; icon: LucideIcon }> = {
  agent_step: { label: "Agent step", icon: Bot },
  llm_call: { label: "Model call", icon: Sparkles },
  tool_call: { label: "Tool call", icon: Wrench },
  retrieval: { label: "Retrieval", icon: Database },
  custom: { label: "Step", icon: Box },
};

export const ROLE_ICONS: Record<Role, LucideIcon> = {
  system: ScrollText,
  user: User,
  assistant: Sparkles,
  tool: Wrench,
};

export function KindIcon({ kind }: { kind: SpanKind }) {
  const { label, icon: Icon } = KINDS[kind];
  return <Icon className="kind-icon" data-kind={kind} role="img" aria-label={label} />;
}

/** A dotted name, such as a method's, is told by its end, so that is what stays when it must be cut. */
export function StepName({ name }: { name: string }) {
  return (
    <span className="truncate" dir={/^\w+(\.\w+){2,}$/.test(name) ? "rtl" : undefined} title={name}>
      <bdi>{name}</bdi>
    </span>
  );
}

/** Red where a step failed or has an error among its findings, amber for a warning. */
export function toneOf({ findingsBySpan }: TraceModel, row: SpanRow) {
  const worst = findingsBySpan.get(row.id)?.find(isProblem);
  return row.failed ? "error" : worst && SEVERITY_LOOKS[worst.severity].tone;
}

/** Whatever is unusual about a span. */
export function StepBadges({ row }: { row: SpanRow }) {
  const { summary } = useTrace().trace;
  if (row.prevented)
    return (
      <Badge icon={ShieldCheck} tone="accent" title="A guard kept this call from running">
        Prevented
      </Badge>
    );
  const hasStopped = summary.abandoned || summary.status !== "running";
  const status = row.failed ? "error" : row.id === summary.waiting?.spanId ? "waiting" : row.status;
  return (
    <>
      {status === "running" && hasStopped ? (
        <LookBadge look={{ ...STATUS_LOOKS.abandoned, label: "Never ended" }} />
      ) : (
        status !== "ok" && <LookBadge look={STATUS_LOOKS[status]} />
      )}
      {row.orphan && (
        <Badge icon={Unlink} title="The span that it names as its parent is not in this trace">
          No parent
        </Badge>
      )}
    </>
  );
}

export function StepFigures({ row: { durationMs, tokens, costUsd } }: { row: SpanRow }) {
  return (
    <span className="step-figures figure muted">
      {tokens !== undefined && <span className="wide-only">{formatCompact(tokens)} tokens</span>}
      {costUsd !== undefined && <span className="wide-only">{formatCost(costUsd)}</span>}
      {durationMs !== null && <span>{formatDuration(durationMs)}</span>}
    </span>
  );
}
