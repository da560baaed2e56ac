// How a long trace and a large payload open and scroll in Chromium, beside small ones: `node bench/web/run.mjs [--quick]`.
import { withProduct } from "../../scripts/open-product.mjs";
import { median } from "../support/figures.mjs";
import { startTable } from "../support/table.mjs";
import { heavyTrace, longTrace } from "./traces.mjs";

const ROUNDS = process.argv.includes("--quick") ? 1 : 5;
const FRAMES = 120;
const PIXELS_A_FRAME = 60;
const REACH = 3;

// Every round has traces of its own, so that the server has never arranged the one that is timed.
const rounds = Array.from({ length: ROUNDS }, (_, round) => ({
  short: longTrace(`short-${round}`, 100),
  long: longTrace(`long-${round}`, 10_000),
  light: heavyTrace(`light-${round}`, 50_000),
  heavy: heavyTrace(`heavy-${round}`, 5_000_000),
}));

/** Milliseconds from the start of the navigation to the frame in which the selector first matches. */
async function shownAt(page, selector) {
  const time = await page.waitForFunction((css) => document.querySelector(css) && performance.now(), selector);
  return time.jsonValue();
}

/** The mean time of a frame while the element scrolls steadily, from a third of the way down. */
function frameMs(page, selector) {
  return page.locator(selector).evaluate(
    async (box, { frames, pixels }) => {
      const frame = () => new Promise(requestAnimationFrame);
      box.scrollTop = box.scrollHeight / 3;
      await frame();
      const start = performance.now();
      for (let count = 0, direction = 1; count < frames; count++) {
        const before = box.scrollTop;
        box.scrollTop += direction * pixels;
        if (box.scrollTop === before) direction = -direction;
        await frame();
      }
      return (performance.now() - start) / frames;
    },
    { frames: FRAMES, pixels: PIXELS_A_FRAME },
  );
}

async function timeSpans(page, address) {
  await page.goto(address, { waitUntil: "commit" });
  const first = await shownAt(page, ".page:has(.verdict) .entry");
  const whole = await shownAt(page, ".views-toolbar [aria-busy=false]");
  const transcript = await frameMs(page, ".transcript");
  await page.getByRole("button", { name: "Tree" }).click();
  return { first, whole, transcript, tree: await frameMs(page, ".tree-rows") };
}

async function timePayload(page, address) {
  await page.goto(`${address}?span=s0`, { waitUntil: "commit" });
  const first = await shownAt(page, ".page:has(.verdict) .entry");
  const whole = await shownAt(page, ".inspector .folded");
  await page.locator(".inspector").getByRole("button", { name: "Show all" }).click();
  return { first, whole, scroll: await frameMs(page, ".scrolling-lines") };
}

const traces = [longTrace("warm-up", 100), ...rounds.flatMap(Object.values)];
const timings = await withProduct({ traces }, async ({ url, browser }) => {
  const inNewBrowser = async (time, { id }) => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(120_000);
    return time(page, `${url}/traces/${id}`).finally(() => page.close());
  };
  await inNewBrowser(timeSpans, traces[0]);
  const results = [];
  for (const { short, long, light, heavy } of rounds) {
    results.push({
      short: await inNewBrowser(timeSpans, short),
      long: await inNewBrowser(timeSpans, long),
      light: await inNewBrowser(timePayload, light),
      heavy: await inNewBrowser(timePayload, heavy),
    });
  }
  return results;
});

const row = startTable();
const typical = (trace, figure) => median(timings.map((one) => one[trace][figure]));
function compare(measure, [large, small, beside], figure, reach) {
  const [ms, usual] = [typical(large, figure), typical(small, figure)];
  row({
    measure,
    beside: `${beside}: ${usual.toFixed(0)} ms`,
    reach: reach && `≤ ${reach}×`,
    result: `${ms.toFixed(0)} ms, ${(ms / usual).toFixed(2)}×`,
    met: ms <= reach * usual,
  });
}
const spans = ["long", "short", "100 spans"];
const payloads = ["heavy", "light", "50 kB"];
compare("first screen, 10,000 spans", spans, "first", REACH);
compare("every step reachable, 10,000 spans", spans, "whole");
compare("frame while scrolling the transcript, 10,000 spans", spans, "transcript");
compare("frame while scrolling the tree, 10,000 spans", spans, "tree");
compare("first screen, 5 MB payload", payloads, "first");
compare("whole value loaded, 5 MB payload", payloads, "whole");
compare("frame while scrolling, 5 MB payload", payloads, "scroll");
