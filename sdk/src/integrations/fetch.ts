import { currentContext } from "../tracing/context.js";
import { singleton } from "../tracing/state.js";
import { type Instrumentation, type PatchedCall, patchMethod } from "./http/patch.js";
import { sendTraced, type TracingOptions } from "./http/traced-call.js";

/** A fetch that traces the model calls among its requests, for any client that takes a `fetch` option. */
export function traceFetch(send?: typeof fetch, options: TracingOptions = {}): typeof fetch {
  return (...request) => sendTraced(() => (send ?? fetch)(...request), request, options);
}

function patchFetch(isActive: () => boolean): () => void {
  const send: PatchedCall = (original, self, args) =>
    sendTraced(() => Reflect.apply(original, self, args), args as Parameters<typeof fetch>, {});
  return patchMethod(globalThis, "fetch", send, isActive);
}

/** Traces the model calls that go through the global fetch. Clients keep the fetch that they find when they are made. */
export function instrumentFetch(): Instrumentation {
  let active = true;
  const restore = patchFetch(() => active);
  return {
    uninstrument() {
      active = false;
      restore();
    },
  };
}

/** Lets a cassette see a framework's model calls. Outside one, fetch does what it did. */
export function interceptFetch(): void {
  const patched = singleton("intercepted-fetches", () => new WeakSet<typeof fetch>());
  if (patched.has(fetch)) return;
  patchFetch(() => currentContext().interceptors.length > 0);
  patched.add(fetch);
}
