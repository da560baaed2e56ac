import { useApi } from "../../../api/client.js";
import { Held } from "../held.js";
import { AlertRulesCard } from "./alert-rules.js";
import { ChannelsCard } from "./channels.js";
import { IncidentsCard } from "./incidents.js";

const LIVE_MS = 5000;

export function AlertsSection() {
  return (
    <Held query={useApi("/alerts", undefined, { everyMs: LIVE_MS })}>
      {(alerts) => (
        <>
          <ChannelsCard channels={alerts.channels} />
          <AlertRulesCard alerts={alerts} />
          <IncidentsCard everyMs={LIVE_MS} />
        </>
      )}
    </Held>
  );
}
