import { openApiDocument } from "../openapi.js";
import { defineRoute, type Route } from "../route.js";
import * as groups from "./groups.js";
import { described } from "./schemas.js";

let document: object | undefined;

export const ROUTES: Route[] = [
  ...Object.values(groups).flat(),
  defineRoute({
    method: "GET",
    path: "/api/v1/openapi.json",
    summary: "Describes this API.",
    access: "public",
    response: described<object>("An OpenAPI 3.1 document."),
    handle: async () => (document ??= openApiDocument(ROUTES)),
  }),
];
