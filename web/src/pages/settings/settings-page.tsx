import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { Lock } from "lucide-react";
import type { ComponentType } from "react";
import { useApi } from "../../api/client.js";
import { usePermissions } from "../../api/session.js";
import type { FileSection, Settings } from "../../api/types.js";
import { NotFound } from "../../shell/not-found.js";
import { Page } from "../../ui/page.js";
import { Empty, Notice } from "../../ui/states.js";
import { AccountSection } from "./account.js";
import { AlertsSection } from "./alerts/alerts.js";
import { DetectorsSection } from "./detectors.js";
import { FileNotice } from "./file-notice.js";
import { Held } from "./held.js";
import { JudgeSection } from "./judge.js";
import { KeysSection } from "./keys.js";
import { PeopleSection } from "./people.js";
import { PricesSection } from "./prices.js";
import { ProjectSection } from "./project.js";
import { RedactionSection } from "./redaction.js";
import { RetentionSection } from "./retention.js";
import { RulesSection } from "./rules/rules.js";
import { SETTINGS_SECTIONS, type SectionId, settingsLink, useSettingsSections } from "./sections.js";
import "./settings.css";

/** `headings` are those of the config file that set what the section edits. */
function withSettings(Section: ComponentType<{ settings: Settings }>, ...headings: FileSection[]) {
  return () => (
    <Held query={useApi("/settings")}>
      {(settings) => (
        <>
          <FileNotice sections={headings.filter((heading) => settings.fromFile.includes(heading))} />
          <Section settings={settings} />
        </>
      )}
    </Held>
  );
}

const BODIES: Record<SectionId, ComponentType> = {
  project: ProjectSection,
  keys: KeysSection,
  people: PeopleSection,
  redaction: withSettings(RedactionSection, "redaction"),
  detectors: withSettings(DetectorsSection, "detectors", "tools"),
  rules: withSettings(RulesSection, "rules"),
  judge: JudgeSection,
  alerts: AlertsSection,
  prices: withSettings(PricesSection, "prices"),
  retention: withSettings(RetentionSection),
  account: AccountSection,
};

export function SettingsPage() {
  const params = useParams({ from: "/app/settings/$section" });
  const offered = useSettingsSections();
  const navigate = useNavigate();
  const { isOwner } = usePermissions();
  const section = SETTINGS_SECTIONS.find(({ id }) => id === params.section);
  if (!section) return <NotFound />;
  const Body = BODIES[section.id];
  const isOffered = offered.includes(section);
  return (
    <Page title={section.label} parent="Settings">
      <div className="settings">
        <nav aria-label="Settings" className="wide-only">
          {offered.map(({ id, label }) => (
            <Link key={id} {...settingsLink(id)} className="sidebar-item">
              {label}
            </Link>
          ))}
        </nav>
        <select
          className="input narrow-only"
          aria-label="Section"
          value={section.id}
          onChange={({ target }) => navigate(settingsLink(target.value as SectionId))}
        >
          {(isOffered ? offered : [section, ...offered]).map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </select>
        <div className="stack settings-body">
          {isOffered && !isOwner && section.id !== "account" && <Notice>Only owners can change these settings.</Notice>}
          {isOffered ? (
            <Body />
          ) : (
            <Empty icon={Lock} title={section.id === "account" ? "You are not signed in" : "This is for owners"} />
          )}
        </div>
      </div>
    </Page>
  );
}
