import { addressOf } from "../api/address.js";

function linkTo<const To extends string>(to: To, ownId: string, span?: string) {
  const { segment, id } = addressOf(ownId);
  return { to, params: { segment }, search: { id, span } };
}

/** Props for a `Link` to a trace, or with `span`, to one of its steps. */
export const traceLink = (id: string, span?: string | null) => linkTo("/traces/$segment", id, span ?? undefined);
export const conversationLink = (id: string) => linkTo("/conversations/$segment", id);
export const userLink = (id: string) => linkTo("/users/$segment", id);
export const issueLink = (issueId: string) => ({ to: "/issues/$issueId", params: { issueId } }) as const;

/** Props for a `Link` to the traces that a search line finds. */
export const searchLink = (q: string) => ({ to: "/traces", search: { q } }) as const;

/** One filter of the search line, quoted where the value needs it. */
export function filter(name: string, value: string): string {
  return `${name}:${/^[\w.@/-]+$/.test(value) ? value : JSON.stringify(value)}`;
}
