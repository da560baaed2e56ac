import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";
import {
  type Context,
  currentRequest,
  enterContext,
  enterRequest,
  type RequestSlot,
  storedContext,
  withContext,
} from "./context.js";
import { overrideMethod } from "./promises.js";
import { singleton } from "./state.js";
import { hasWrappedTools } from "./wrapped-tools.js";

/** The request whose handler is being called now. Followed from import, so that the first one is not missed. */
const arriving = singleton("arriving-request", () => {
  const slot: { request?: IncomingMessage | undefined } = {};
  const forget = () => (slot.request = undefined);
  subscribe("http.server.request.start", (message) => {
    leaveEnteredScope();
    const { request, response } = message as { request: IncomingMessage; response: ServerResponse };
    if (hasWrappedTools()) followRequest(response);
    slot.request = request;
    process.nextTick(forget);
  });
  return slot;
});

function followRequest(response: ServerResponse): void {
  const slot: RequestSlot = {};
  enterRequest(slot);
  // A pool or timer that this request started outlives it, and must not lead a later one to its calls.
  response.once("close", () => (slot.opened = { scope: undefined, requested: undefined }));
}

/** Before Node 24 an entered context stays with the connection, whose next request may be another user's. */
function leaveEnteredScope(): void {
  const context = storedContext();
  if (context?.scope?.isEntered) enterContext({ ...context, scope: undefined, callId: undefined });
}

/** From Node 24 an entered context does not reach the request's own events, such as `end`, so it is carried there. */
export function enterForRequest(context: Context): void {
  enterContext(context);
  const slot = currentRequest();
  if (slot) slot.opened ??= { scope: context.scope, requested: context.requested };
  const { request } = arriving;
  if (!request) return;
  arriving.request = undefined;
  const { emit } = request;
  overrideMethod(request, "emit", (...args: unknown[]) => {
    const send = () => Reflect.apply(emit, request, args);
    return storedContext()?.scope ? send() : withContext(context, send);
  });
}
