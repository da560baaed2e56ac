import { ChartGantt, MessagesSquare, Workflow } from "lucide-react";
import { lazy, Suspense, useEffect, useRef, useState } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import { formatCount, plural } from "../../lib/format.js";
import { useHotkeys } from "../../lib/hotkeys.js";
import { useNarrowScreen } from "../../lib/narrow-screen.js";
import { storage } from "../../lib/storage.js";
import { Button } from "../../ui/button.js";
import { Segmented } from "../../ui/segmented.js";
import { ErrorState, Loading } from "../../ui/states.js";
import { FindBox } from "./find-box.js";
import { Inspector } from "./inspector/inspector.js";
import { type Narrowing, useNarrowing } from "./narrowing.js";
import { Timeline } from "./timeline.js";
import type { TraceModel } from "./trace-model.js";
import { useTrace } from "./trace-state.js";
import { Transcript } from "./views/transcript.js";
import { Tree } from "./views/tree.js";

const StepGraph = lazy(() => import("./views/step-graph.js").then(({ StepGraph }) => ({ default: StepGraph })));

const VIEWS = [
  { value: "transcript", label: "Transcript", icon: MessagesSquare },
  { value: "tree", label: "Tree", icon: ChartGantt },
  { value: "graph", label: "Graph", icon: Workflow },
] as const;

/** The run on the left and the selected part of it on the right; on a phone, the latter slides over the former. */
export function Workspace() {
  const { select, isChosen, shown } = useTrace();
  const layout = useDefaultLayout({ id: "tellwatch.trace", storage });
  const [showsRun, setShowsRun] = useState(false);
  const close = () => {
    select({});
    setShowsRun(false);
  };
  useHotkeys({ Escape: close });
  // On a phone the views lie below the verdict, so going to a step brings them up.
  const phone = useRef<HTMLDivElement>(null);
  const [opening] = useState(shown);
  useEffect(() => {
    if (shown !== opening || isChosen) phone.current?.scrollIntoView();
  }, [shown, opening, isChosen]);
  if (useNarrowScreen()) {
    return (
      <div ref={phone} className="workspace">
        <Views />
        <Button className="run-details-button" onClick={() => setShowsRun(true)}>
          Run details
        </Button>
        {(isChosen || showsRun) && <Inspector isSheet ofRun={!isChosen} onClose={close} />}
      </div>
    );
  }
  return (
    <div className="workspace">
      <Group defaultLayout={layout.defaultLayout} onLayoutChanged={layout.onLayoutChanged}>
        <Panel id="views" defaultSize="62%" minSize="30%">
          <Views />
        </Panel>
        <Separator className="workspace-separator" aria-label="Width of the details" />
        <Panel id="inspector" minSize="20%">
          <Inspector onClose={close} />
        </Panel>
      </Group>
    </div>
  );
}

function Views() {
  const { trace, view, setSearch, selection, show } = useTrace();
  const { narrowing, error } = useNarrowing();
  const choose = (next: typeof view) => {
    show({ ...selection });
    setSearch({ view: next === "transcript" ? undefined : next });
  };
  useHotkeys(Object.fromEntries(VIEWS.map(({ value }, index) => [index + 1, () => choose(value)])));
  return (
    <div className="views column">
      <div className="views-toolbar row">
        <Segmented label="View" choices={VIEWS} value={view} onChange={choose} />
        <span className="grow truncate muted small wide-only" role="status" aria-busy={!trace.complete}>
          {statusOf(trace, narrowing, view === "transcript")}
        </span>
        <FindBox />
      </div>
      {trace.spans.length > 1 && <Timeline range={narrowing.range} />}
      <div className="views-body column grow">
        {error && <ErrorState error={error} />}
        {!error && view === "transcript" && <Transcript narrowing={narrowing} />}
        {!error && view === "tree" && <Tree narrowing={narrowing} />}
        <Suspense fallback={<Loading />}>{!error && view === "graph" && <StepGraph narrowing={narrowing} />}</Suspense>
      </div>
    </div>
  );
}

function statusOf(trace: TraceModel, { isNarrowed, keepsEntry, keepsRow }: Narrowing, isTranscript: boolean): string {
  if (!trace.complete) return `Reading all ${formatCount(trace.summary.spanCount)} steps…`;
  if (!isNarrowed) return "";
  const kept = isTranscript ? [...trace.entries.keys()].filter(keepsEntry) : trace.spans.filter(keepsRow);
  return plural(kept.length, "match", "matches");
}
