import { useNavigate, useSearch } from "@tanstack/react-router";
import { CalendarClock, Download, GitCompareArrows, SearchX } from "lucide-react";
import { useState } from "react";
import type { StoredSummary } from "../../../../src/store/types.js";
import { apiUrl, queryClient, readsOf } from "../../api/client.js";
import { FirstTrace } from "../../traces/first-trace.js";
import { searchLink } from "../../traces/links.js";
import { mistakeOf, SearchLine } from "../../traces/search-line.js";
import { TraceList, useTraces } from "../../traces/trace-list.js";
import { Button, ButtonLink } from "../../ui/button.js";
import { Menu } from "../../ui/menu.js";
import { Page } from "../../ui/page.js";
import { Segmented } from "../../ui/segmented.js";
import { Empty } from "../../ui/states.js";
import { pickColumn } from "../../ui/table.js";
import { OUTCOMES, outcomeControl, PERIODS, periodControl } from "./search-controls.js";

const EXPORTS = [
  ["jsonl", "Traces, as JSON Lines"],
  ["archive", "Traces, as an archive with each message once"],
  ["csv", "Summaries, as CSV"],
  ["chat", "Chat fine-tuning data"],
] as const;

export function TracesPage() {
  const { q = "" } = useSearch({ from: "/app/traces" });
  const navigate = useNavigate();
  const search = (line: string) => navigate(searchLink(line));
  const [isPaused, setPaused] = useState(false);
  const traces = useTraces(q, !isPaused);
  const [picked, setPicked] = useState<string[]>([]);

  const [first, ...older] = traces.data?.pages ?? [];
  if (!q && first?.traces.length === 0 && !traces.isPlaceholderData && !traces.error) {
    return (
      <Page title="Traces">
        <FirstTrace />
      </Page>
    );
  }

  const isLive = !isPaused && older.length === 0;
  const toggleLive = () => {
    setPaused(isLive);
    if (older.length > 0) queryClient.resetQueries(readsOf("/traces"));
  };
  const [a, b] = picked;
  const keepTwo = (ids: string[]) => setPicked(ids.slice(-2));
  const picker = pickColumn<StoredSummary>("Compare", ({ id, name }) => `${name} ${id}`, picked, keepTwo);

  const actions = (
    <>
      {a !== undefined && (
        <ButtonLink to="/compare" search={{ a, b }} variant="primary" icon={GitCompareArrows}>
          {b === undefined ? "Compare with…" : "Compare these two"}
        </ButtonLink>
      )}
      <Button variant="ghost" aria-pressed={isLive} title="Show new traces as they arrive" onClick={toggleLive}>
        <span className="live-dot" /> {isLive ? "Live" : "Paused"}
      </Button>
      <Menu label="Export" icon={Download} disabled={mistakeOf(traces.error) !== undefined}>
        {EXPORTS.map(([format, label]) => (
          <a key={format} href={apiUrl("/export", { q, format })} download>
            {label}
          </a>
        ))}
      </Menu>
    </>
  );
  const nothing = (
    <Empty
      icon={SearchX}
      title="No trace matches"
      action={<Button onClick={() => search("")}>Clear the search</Button>}
    >
      A trace must match every word and every filter.
    </Empty>
  );
  return (
    <Page title="Traces" actions={actions}>
      <div className="traces-toolbar row wrap">
        <SearchLine q={q} onSearch={search} error={traces.error} />
        <Segmented
          label="Quick filters"
          choices={OUTCOMES}
          value={outcomeControl.valueIn(q)}
          onChange={(value) => search(outcomeControl.lineWith(q, value))}
        />
        <Menu label={PERIODS.get(periodControl.valueIn(q)) ?? "Chosen time"} icon={CalendarClock}>
          {[...PERIODS].map(([value, label]) => (
            <button key={value} type="button" onClick={() => search(periodControl.lineWith(q, value))}>
              {label}
            </button>
          ))}
        </Menu>
      </div>
      {!mistakeOf(traces.error) && <TraceList query={traces} leading={picker} empty={nothing} />}
    </Page>
  );
}
