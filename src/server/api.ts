// The types of the API's replies, for its clients in this repository.
import type { ApiKey, Invitation, Member } from "../store/access/types.js";
import type { Issue, TracePage } from "../store/types.js";

export type { ApiKey, Invitation, KeyScope, Member, Role } from "../store/access/types.js";
export type {
  Issue,
  IssueDetail,
  IssueStatus,
  Overview,
  StoredFinding,
} from "../store/types.js";
export type { FileSection } from "./file-settings.js";
export type { ScoringChange } from "./monitoring/scoring-settings.js";
export type { Channel, SavedChannel } from "./routes/alert-channels.js";
export type { AlertRule, Alerts, Incident, IncidentList } from "./routes/alerts.js";
export type { Scoring } from "./routes/scoring.js";
export type { InvitationInfo, SessionInfo } from "./routes/session.js";
export type { SettingsView as Settings } from "./routes/settings.js";
export type { Explanation, Rerun } from "./routes/trace-actions.js";

export type TraceList = TracePage;
export type IssueList = { issues: Issue[] };
export type MemberList = { members: Member[]; invitations: Invitation[] };
export type NewInvitation = { invitation: Invitation; url: string };
export type KeyList = { keys: ApiKey[] };
export type NewKey = { key: ApiKey; secret: string };
