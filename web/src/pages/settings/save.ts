import type { ScoringChange } from "../../../../src/server/api.js";
import { request } from "../../api/client.js";

export const saveSettings = (sections: object) => request("PATCH", "/settings", { body: sections });

export const saveScoring = (body: ScoringChange) => request("PATCH", "/scoring", { body });
