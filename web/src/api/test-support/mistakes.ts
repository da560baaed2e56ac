// Never run: `npm run typecheck` fails if the client stops refusing one of these mistakes.
import { request, useApi } from "../client.js";
import { usePaged } from "../paged.js";

export async function useMistakes() {
  // @ts-expect-error No such route.
  useApi("/trace");
  // @ts-expect-error The path needs an id.
  useApi("/traces/:id/view");
  // @ts-expect-error No such parameter.
  useApi("/traces", { search: "" });
  // @ts-expect-error A limit is a number.
  useApi("/traces", { limit: "ten" });
  // @ts-expect-error No such field in the reply.
  useApi("/traces").data?.runs;
  // @ts-expect-error This list has no pages.
  usePaged("/keys", {});
  // @ts-expect-error The route has another method.
  await request("PUT", "/keys");
  // @ts-expect-error The body is missing.
  await request("POST", "/keys");
  // @ts-expect-error No such field in the body.
  await request("POST", "/projects", { body: { id: "shop", title: "Shop" } });
  // @ts-expect-error The path needs an id.
  await request("DELETE", "/keys/:id");
}
