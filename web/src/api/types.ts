// Names for the parts of replies that components hand to each other.
import type { ReplyOf } from "../../../src/server/api.js";

export type SessionInfo = ReplyOf<"/session">;
export type Settings = ReplyOf<"/settings">;
export type FileSection = Settings["fromFile"][number];
export type Scoring = ReplyOf<"/scoring">;
export type Issue = ReplyOf<"/issues/:id">["issue"];
export type IssueStatus = Issue["status"];
export type Alerts = ReplyOf<"/alerts">;
export type AlertRule = Alerts["rules"][number];
export type Channel = Alerts["channels"][number];
export type Incident = ReplyOf<"/alerts/incidents">["incidents"][number];
export type ApiKey = ReplyOf<"/keys">["keys"][number];
export type Member = ReplyOf<"/members">["members"][number];
export type Invitation = ReplyOf<"/members">["invitations"][number];
export type TracePageData = ReplyOf<"/traces/:id/view">;
export type ComparisonData = ReplyOf<"/compare">;
