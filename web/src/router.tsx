import { createRouter } from "@tanstack/react-router";
import { type Params, queryString } from "./lib/search-params.js";
import { accountRoutes, pageRoutes } from "./pages/routes.js";
import { settingsRoutes } from "./pages/settings/routes.js";
import { NotFound } from "./shell/not-found.js";
import { appRoute, rootRoute } from "./shell/routes.js";
import { ErrorState, Loading } from "./ui/states.js";

const routeTree = rootRoute.addChildren([...accountRoutes, appRoute.addChildren([...pageRoutes, ...settingsRoutes])]);

export const router = createRouter({
  routeTree,
  // Parameters are text. The default reads them as JSON, which would turn the id `1e3` into 1000.
  parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
  stringifySearch: (search) => queryString(search as Params),
  scrollRestoration: true,
  scrollToTopSelectors: ["#main"],
  defaultPreload: "intent",
  defaultPendingComponent: () => <Loading />,
  defaultPendingMinMs: 0,
  defaultNotFoundComponent: NotFound,
  defaultErrorComponent: ({ error }) => (
    <ErrorState error={error instanceof Error ? error : new Error(String(error))} retry={() => location.reload()} />
  ),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
