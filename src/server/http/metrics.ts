import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Queue } from "./queue.js";

/** This server's figures for Prometheus. Labels hold route patterns, never anything that a sender chose. */
export function createMetrics(ingestQueue: Queue) {
  const registry = new Registry();
  const registers = [registry];
  const requests = new Counter({
    name: "tellwatch_http_requests_total",
    help: "API requests answered.",
    labelNames: ["method", "route", "status"],
    registers,
  });
  const durations = new Histogram({
    name: "tellwatch_http_request_duration_seconds",
    help: "Time to answer an API request.",
    labelNames: ["method", "route"],
    registers,
  });
  const spans = new Counter({
    name: "tellwatch_spans_total",
    help: "Spans received, repeats included.",
    labelNames: ["protocol", "outcome"],
    registers,
  });
  const gauge = (name: string, help: string) => new Gauge({ name, help, registers });
  const queuedBytes = gauge("tellwatch_ingest_queue_bytes", "Bytes of spans received and not yet stored.");
  const queuedRequests = gauge("tellwatch_ingest_queue_requests", "Ingest requests not yet answered.");
  const backlog = gauge("tellwatch_analysis_backlog_traces", "Traces in the database that wait for analysis.");
  const memory = gauge("process_resident_memory_bytes", "Resident memory of this server.");
  const cpu = new Counter({ name: "process_cpu_seconds_total", help: "CPU time of this server.", registers });

  return {
    contentType: registry.contentType,
    countRequest(method: string, route: string, status: number, milliseconds: number): void {
      requests.inc({ method, route, status });
      durations.observe({ method, route }, milliseconds / 1000);
    },
    countSpans(protocol: string, { accepted, rejected }: { accepted: number; rejected: number }): void {
      spans.inc({ protocol, outcome: "accepted" }, accepted);
      spans.inc({ protocol, outcome: "rejected" }, rejected);
    },
    render(tracesWaiting: number): Promise<string> {
      queuedBytes.set(ingestQueue.bytes);
      queuedRequests.set(ingestQueue.requests);
      backlog.set(tracesWaiting);
      memory.set(process.memoryUsage.rss());
      const { user, system } = process.cpuUsage();
      cpu.reset();
      cpu.inc((user + system) / 1e6);
      return registry.metrics();
    },
  };
}
