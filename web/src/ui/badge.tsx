import {
  Ban,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleX,
  Info,
  LoaderCircle,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Status } from "../../../core/model/index.js";
import type { Severity } from "../../../src/analysis/summary.js";

export type Tone = "neutral" | "error" | "warning" | "ok" | "accent";

export interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

export const SEVERITY_LOOKS: Record<Severity, Look> = {
  error: { label: "Error", tone: "error", icon: CircleAlert },
  warning: { label: "Warning", tone: "warning", icon: TriangleAlert },
  info: { label: "Note", tone: "neutral", icon: Info },
};

export const STATUS_LOOKS: Record<Status | "abandoned" | "waiting", Look> = {
  ok: { label: "OK", tone: "ok", icon: CircleCheck },
  error: { label: "Failed", tone: "error", icon: CircleX },
  running: { label: "Running", tone: "accent", icon: LoaderCircle },
  cancelled: { label: "Cancelled", tone: "neutral", icon: Ban },
  abandoned: { label: "Abandoned", tone: "warning", icon: CircleDashed },
  waiting: { label: "Waiting", tone: "accent", icon: CirclePause },
};

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, title, children }: BadgeProps) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {Icon && <Icon className={Icon === LoaderCircle ? "spin" : undefined} />}
      {children}
    </span>
  );
}

export function LookBadge({ look: { label, ...look } }: { look: Look }) {
  return <Badge {...look}>{label}</Badge>;
}

/** The icon alone, named for screen readers and on hover. */
export function LookIcon({ look: { label, tone, icon: Icon } }: { look: Look }) {
  return (
    <Icon className={Icon === LoaderCircle ? "toned spin" : "toned"} data-tone={tone} role="img" aria-label={label}>
      <title>{label}</title>
    </Icon>
  );
}
