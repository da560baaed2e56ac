import { Tellwatch, wrapLLM, wrapTool } from "../../../sdk/dist/esm/sdk/src/index.js";

/** Default settings, so with redaction on. */
export function start(endpoint) {
  const client = new Tellwatch({ endpoint });
  return {
    client,
    run: (input, agent) => client.session("agent", { input }, agent),
    tool: (name, fn) => wrapTool(fn, { name }),
    model: (model, complete) => wrapLLM({ model, complete }).complete,
    flush: () => client.flush(),
  };
}
