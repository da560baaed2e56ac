import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { apiQuery, queryClient } from "../../api/client.js";
import { textParams } from "../../lib/search-params.js";
import { appRoute } from "../../shell/routes.js";

export const traceRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: "/traces/$segment",
    validateSearch: textParams("id", "view", "span", "value", "find", "from", "to"),
    loaderDeps: ({ search }) => ({ id: search.id }),
    // Not awaited: the data and the page's code load side by side.
    loader: ({ params, deps }) => {
      queryClient.prefetchQuery(apiQuery("/traces/:id/view", { id: deps.id ?? params.segment, part: "start" }));
    },
    component: lazyRouteComponent(() => import("./trace-page.js"), "TracePage"),
  }),
] as const;
