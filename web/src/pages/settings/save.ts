import type { BodyOf } from "../../../../src/server/api.js";
import { request } from "../../api/client.js";

export const saveSettings = (body: BodyOf<"/settings", "PATCH">) => request("PATCH", "/settings", { body });

export const saveScoring = (body: BodyOf<"/scoring", "PATCH">) => request("PATCH", "/scoring", { body });
