import type { StoredFinding } from "../../../src/store/types.js";
import { request, useWrite } from "../api/client.js";

interface Mark {
  traceId: string;
  finding: StoredFinding;
  falseAlarm: boolean;
}

export const useFalseAlarm = () =>
  useWrite(({ traceId, finding: { detector, spanId, message }, falseAlarm }: Mark) =>
    request("PUT", "/traces/:id/false-alarms", {
      params: { id: traceId },
      body: { detector, spanId, message, falseAlarm },
    }),
  );
