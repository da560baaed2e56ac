import { type Instrumentation, type PatchedCall, patchMethod } from "./patch.js";
import { sendTraced, type TracingOptions } from "./traced-call.js";

/** A client of OpenAI's or Anthropic's package, which are generated from one template, or the class of one. */
export type ClientOrClass = PackagedClient | (abstract new (...args: never[]) => PackagedClient);

interface PackagedClient {
  baseURL: string;
  maxRetries: number;
}

/** Every request passes through this method, which takes the client's `fetch` before its first `await`. */
const SEND = "fetchWithTimeout";

/**
 * Traces at the level of fetch, so that promises, streams and errors stay the client's own. A client captures its fetch
 * when it is made; lending it ours for the moment in which it is read also reaches the clients made earlier.
 */
export function instrumentClient(given: ClientOrClass, options: TracingOptions, usage: string): Instrumentation {
  const isClass = typeof given === "function";
  const target: object = Object(isClass ? given.prototype : given);
  if (typeof Reflect.get(target, SEND) !== "function") throw new TypeError(usage);
  let active = true;
  const isActive = () => active;

  function patchSending(holder: object) {
    const send: PatchedCall = (original, self, args) => {
      const client = self as { fetch: typeof fetch };
      const own = client.fetch;
      const callerSignal = (args[1] as RequestInit | undefined)?.signal ?? null;
      client.fetch = (...request) => sendTraced(() => own(...request), request, { ...options, callerSignal });
      try {
        return Reflect.apply(original, self, args);
      } finally {
        client.fetch = own;
      }
    };
    return patchMethod(holder, SEND, send, isActive);
  }

  function patchClient(client: object): (() => void)[] {
    const copy: PatchedCall = (original, self, args) => {
      const derived: object = Reflect.apply(original, self, args);
      patchClient(derived);
      return derived;
    };
    return [
      patchSending(client),
      ...("withOptions" in client ? [patchMethod(client, "withOptions", copy, isActive)] : []),
    ];
  }

  const undo = isClass ? [patchSending(target)] : patchClient(target);
  return {
    uninstrument() {
      active = false;
      for (const restore of undo.splice(0)) restore();
    },
  };
}
