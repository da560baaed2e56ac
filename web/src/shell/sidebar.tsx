import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Check, ChevronsUpDown, Folder, Keyboard, LogOut, Search, Settings } from "lucide-react";
import { projectId, request } from "../api/client.js";
import type { SessionInfo } from "../api/types.js";
import { projectHref } from "../lib/search-params.js";
import { settingsLink } from "../pages/settings/sections.js";
import { IconButton } from "../ui/button.js";
import { Menu } from "../ui/menu.js";
import { Segmented } from "../ui/segmented.js";
import { Failure } from "../ui/states.js";
import { Logo } from "./logo.js";
import { SECTIONS } from "./sections.js";
import { PALETTE_KEYS } from "./shortcuts.js";
import { THEMES, useTheme } from "./theme.js";

interface SidebarProps {
  session: SessionInfo;
  onOpen: (overlay: "palette" | "shortcuts") => void;
  onNavigate: () => void;
}

export function Sidebar({ session, onOpen, onNavigate }: SidebarProps) {
  const [theme, chooseTheme] = useTheme();
  return (
    <nav
      className="sidebar column"
      aria-label="Main"
      onClickCapture={({ target }) => (target as Element).closest("a") && onNavigate()}
    >
      <Link to="/" className="sidebar-brand wide-only" activeProps={{}}>
        <Logo />
      </Link>
      <ProjectSwitcher projects={session.projects} />
      <button type="button" className="sidebar-item wide-only" onClick={() => onOpen("palette")}>
        <Search />
        <span className="grow">Search</span>
        <kbd>{PALETTE_KEYS}</kbd>
      </button>
      {SECTIONS.map(({ label, to, icon: Icon }) => (
        <Link key={to} to={to} className="sidebar-item" activeOptions={{ includeSearch: false, exact: to === "/" }}>
          <Icon />
          {label}
        </Link>
      ))}
      <div className="sidebar-footer stack">
        {session.person && <Account {...session.person} />}
        <div className="row">
          <Segmented label="Theme" choices={THEMES} value={theme} onChange={chooseTheme} iconsOnly />
          <span className="grow" />
          <IconButton
            icon={Keyboard}
            label="Keyboard shortcuts"
            className="wide-only"
            onClick={() => onOpen("shortcuts")}
          />
        </div>
      </div>
    </nav>
  );
}

function ProjectSwitcher({ projects }: Pick<SessionInfo, "projects">) {
  const label = (
    <>
      <span className="visually-hidden">Project:</span>
      <span className="grow truncate">{projects.find(({ id }) => id === projectId)?.name ?? projectId}</span>
      <ChevronsUpDown />
    </>
  );
  return (
    <Menu label={label} icon={Folder} className="project-switcher">
      {projects.map(({ id, name }) => (
        <a key={id} href={projectHref(id)} aria-current={id === projectId}>
          <span className="grow truncate">{name}</span>
          {id === projectId && <Check />}
        </a>
      ))}
      {projects.length === 0 && <p className="muted small">You are in no project yet.</p>}
      <Link {...settingsLink("project")} className="muted">
        <Settings /> Manage projects
      </Link>
    </Menu>
  );
}

function Account({ name, email }: { name: string; email: string }) {
  const signOut = useMutation({
    mutationFn: () => request("DELETE", "/session"),
    onSuccess: () => location.assign("/sign-in"),
  });
  return (
    <>
      <Failure error={signOut.error} />
      <div className="row">
        <Link {...settingsLink("account")} className="grow truncate small" title={email}>
          {name || email}
        </Link>
        <IconButton icon={LogOut} label="Sign out" onClick={() => signOut.mutate()} />
      </div>
    </>
  );
}
