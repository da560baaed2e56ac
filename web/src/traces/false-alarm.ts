import type { StoredFinding } from "../../../src/server/api.js";
import { tracePath } from "../api/address.js";
import { request, useWrite } from "../api/client.js";

interface Mark {
  traceId: string;
  finding: StoredFinding;
  falseAlarm: boolean;
}

export const useFalseAlarm = () =>
  useWrite(({ traceId, finding: { detector, spanId, message }, falseAlarm }: Mark) =>
    request("PUT", tracePath(traceId, "/false-alarms"), { body: { detector, spanId, message, falseAlarm } }),
  );
