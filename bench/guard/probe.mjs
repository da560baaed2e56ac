// One measurement in a process of its own: `node probe.mjs ENDPOINT EARLIER_CALLS ROUNDS` prints microseconds a call.
import { AsyncResource } from "node:async_hooks";
import { createGuard } from "../../sdk/dist/esm/sdk/src/guard/index.js";
import { Tellwatch, wrapTool } from "../../sdk/dist/esm/sdk/src/index.js";
import { WORKLOADS } from "../sdk/workloads.mjs";
import { median } from "../support/figures.mjs";

const [endpoint, earlier, rounds] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
// 400 spans a flush, as in the SDK's benchmark.
const [RUNS, MEASURED_CALLS] = [10, 40];

/** Every one applies to every measured call, and is kept. */
const RULES = [
  { require: 'args.orderId.matches("^ORD-[0-9]{6}$")' },
  { require: "size(args.reason) < 500" },
  { require: '!args.reason.contains("password")' },
  { when: "has(args.voucher)", require: 'args.voucher.startsWith("V-")' },
  { require: 'metadata.plan in ["pro", "team"]' },
  { require: 'user.exists(text, text.contains("order"))' },
  { require: 'latest("orderId").status == "shipped"' },
  { when: "args.includeItems", require: 'size(latest("orderId").items) > 0' },
  { require: 'latest("orderId").items.all(item, item.quantity <= 3)' },
  { require: 'sum(latest("orderId").items.map(item, item.price * item.quantity)) < 1000' },
  { require: 'now - timestamp(latest("orderId").placed) < duration("900000h")' },
  { require: 'args.amount <= 100 || latest("orderId").contact != ""' },
  { require: 'calls.exists(c, c.name == "lookup_order" && c.result.orderId == args.orderId)' },
  { after: "lookup_order" },
  { maxCalls: 100_000 },
  { argument: "amount", min: 0, max: 200 },
  { argument: "amount", maxTotal: 1e9 },
  { argument: "includeItems", oneOf: [true, false] },
  { argument: "orderId", from: ["user", "lookup_order"] },
  { argument: "orderId", noneOf: ["ORD-000000"] },
].map((rule) => ({ tool: "refund", ...rule }));

const client = new Tellwatch({ endpoint });
const guard = createGuard({ rules: RULES });
const texts = Array.from({ length: 100 }, WORKLOADS.tool.calls);
let taken = 0;
const callsOf = (count) => Array.from({ length: count / 10 }, () => JSON.parse(texts[taken++ % texts.length])).flat();

/** Opens a run, and gives what makes calls in it: look-ups and refunds in turn, or refunds alone. */
function open(options) {
  let next;
  let orderId;
  const [lookup, refund] = ["lookup_order", "refund"].map((name) => wrapTool(async (_args) => next, { name }));
  async function make(calls, looksUp) {
    for (const [at, { input, output }] of calls.entries()) {
      next = output;
      if (looksUp && at % 2 === 0) ({ orderId } = await lookup(input));
      else await refund({ ...input, orderId, amount: 20 });
    }
  }
  if (!options) return { make, end() {} };
  let opened;
  const settings = { input: "Where is my order?", metadata: { plan: "pro" }, ...options };
  client.session("agent", settings, () => new Promise((end) => (opened = { make: AsyncResource.bind(make), end })));
  return opened;
}

async function microsecondsOf(options) {
  const runs = Array.from({ length: RUNS }, () => ({ ...open(options), calls: callsOf(MEASURED_CALLS) }));
  for (const { make } of runs) await make(callsOf(earlier), true);
  await client.flush();
  const before = process.cpuUsage();
  for (const { make, calls } of runs) await make(calls, false);
  await client.flush();
  const { user, system } = process.cpuUsage(before);
  for (const { end } of runs) end();
  return (user + system) / RUNS / MEASURED_CALLS;
}

const samples = [];
// The first two rounds warm up.
for (let round = -2; round < rounds; round++) {
  const [bare, traced, guarded] = [await microsecondsOf(), await microsecondsOf({}), await microsecondsOf({ guard })];
  if (round >= 0) samples.push({ tracing: traced - bare, guard: guarded - traced });
}
const result = {
  tracing: median(samples.map((each) => each.tracing)),
  guard: median(samples.map((each) => each.guard)),
};
process.stdout.write(JSON.stringify(result), () => process.exit());
