import { html, raw } from "hono/html";
import type { Json, Trace } from "../../../core/model/index.js";
import { digestOf } from "../../analysis/evaluators/run-digest.js";
import type { Trial } from "../experiment.js";
import type { Report } from "../report.js";
import type { Comparison } from "../statistics/comparison.js";
import { HTML_STYLE } from "./html-style.js";
import {
  COMPARISON_HEADINGS,
  casesOf,
  comparisonNotesOf,
  comparisonRowsOf,
  figuresOf,
  headlineOf,
  originOf,
} from "./wording.js";

const shown = (value: Json | undefined) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

function transcript(trace: Trace) {
  const { input, events, output } = digestOf(trace) as { input: Json; events: Json[]; output: Json };
  const steps = events.map((event) => (typeof event === "object" ? event : { note: event }) as Record<string, Json>);
  const entry = (title: Json | undefined, values: (Json | undefined)[], failure?: Json) => html`
    <dt class="${failure ? "fail" : ""}">${shown(title)}</dt>
    <dd>${[...values, failure].map((value) => (value ?? null) !== null && html`<pre>${shown(value)}</pre>`)}</dd>`;
  return html`<dl>
    ${entry("input", [input])}
    ${steps.map(({ role, tool, step, failed, ...values }) => entry(role ?? tool ?? step ?? "", Object.values(values), failed))}
    ${entry("output", [output])}
  </dl>`;
}

function trialSection({ repetition, status, error, results, traceId }: Trial, trace: Trace | undefined) {
  const reasons = results.map(
    ({ evaluator, outcome, reason }) => html`<dt class="${outcome}">${evaluator}</dt><dd><pre>${reason}</pre></dd>`,
  );
  return html`<h3>Run ${repetition}: <span class="${status === "passed" ? "pass" : "fail"}">${status}</span></h3>
    ${error ? html`<pre class="fail">${error}</pre>` : html`<dl>${reasons}</dl>`}
    ${trace && html`<details><summary>Trace <code>${traceId}</code></summary>${transcript(trace)}</details>`}`;
}

function comparisonSection(comparison: Comparison) {
  const cell = (text: string) =>
    html`<td class="${{ regression: "fail", improvement: "pass" }[text] ?? ""}">${text}</td>`;
  return html`<h2>Compared with <code>${comparison.baselineId}</code></h2>
    <div class="wide"><table>
      <tr>${COMPARISON_HEADINGS.map((heading) => html`<th>${heading}</th>`)}</tr>
      ${comparisonRowsOf(comparison).map((cells) => html`<tr>${cells.map(cell)}</tr>`)}
    </table></div>
    ${comparisonNotesOf(comparison).map((note) => html`<p class="quiet">${note}</p>`)}`;
}

/** One file that needs no script and no network. Failed cases come first, open. */
export function htmlReport(report: Report, traces: Map<string, Trace>): string {
  const verdict = report.passed ? "passed" : "failed";
  const cases = casesOf(report)
    .sort((a, b) => Math.sign(b.failed.length) - Math.sign(a.failed.length))
    .map(
      ({ id, tally, trials, failed }) => html`<details class="case" ${failed.length > 0 && "open"}>
        <summary><span class="${failed.length > 0 ? "fail" : "pass"}">${failed.length > 0 ? "✗" : "✓"}</span> ${id} ${tally}</summary>
        ${trials.map((trial) => trialSection(trial, traces.get(trial.traceId)))}
      </details>`,
    );
  return String(html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
  <title>${report.suite} ${verdict} · Tellwatch</title>
  <style>${raw(HTML_STYLE)}</style>
</head>
<body><main>
  <h1>${report.suite} <span class="${report.passed ? "pass" : "fail"}">${verdict}</span></h1>
  <p>${headlineOf(report)}</p>
  <p class="quiet">${figuresOf(report).join(" · ")}</p>
  <p class="quiet">${originOf(report)}, ${new Date(report.createdAt).toISOString()}</p>
  <h2>Gates</h2>
  <table>${report.gates.map(
    ({ gate, outcome, reason }) =>
      html`<tr><td class="${outcome}">${outcome}</td><td>${gate}</td><td>${reason}</td></tr>`,
  )}</table>
  ${report.comparison && comparisonSection(report.comparison)}
  <h2>Cases</h2>
  ${cases}
</main></body>
</html>
`);
}
