import { type RegisteredRouter, type RouteIds, useNavigate, useSearch } from "@tanstack/react-router";

/** The parameters in a page's URL, and a function that changes some of them and leaves the page where it is scrolled. */
export function useUrlParams<const Id extends RouteIds<RegisteredRouter["routeTree"]>>(from: Id) {
  const params = useSearch({ from });
  const navigate = useNavigate();
  const change = (changes: typeof params & object, options?: { replace?: boolean; resetScroll?: boolean }) =>
    navigate({ to: ".", search: (current) => ({ ...current, ...changes }), resetScroll: false, ...options });
  return [params, change] as const;
}
