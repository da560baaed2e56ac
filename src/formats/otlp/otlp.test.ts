import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BasicTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import fc from "fast-check";
import { expect, it } from "vitest";
import { FormatError } from "../fragment.js";
import { decodeSpans, keyValues, otlpRequest, otlpSpan, spanId, spanWith, TRACE_ID } from "../test-support/builders.js";
import { decodeOtlp } from "./index.js";
import { encodeProtobuf } from "./protobuf.js";
import { encodeOtlpResponse, encodeOtlpStatus, otlpEncodingOf } from "./replies.js";

const base64 = (hex: string) => Buffer.from(hex, "hex").toString("base64");
const fromText = (text: string) => decodeOtlp(Buffer.from(text), "json");
const asProtobuf = (attributes: object = {}) =>
  encodeProtobuf(
    "Request",
    otlpRequest([otlpSpan(9, attributes, { traceId: base64(TRACE_ID), spanId: base64(spanId(9)) })]) as any,
  );

it("reads the same span from OpenTelemetry's two exporters", async () => {
  const decoded: any[] = [];
  const server = createServer(async (request, response) => {
    const encoding = otlpEncodingOf(request.headers["content-type"])!;
    decoded.push(decodeOtlp(await buffer(request), encoding));
    response.end(encodeOtlpResponse(encoding, []));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as any).port}/v1/traces`;
  const spanProcessors = [new JsonExporter({ url }), new ProtobufExporter({ url })].map(
    (exporter) => new SimpleSpanProcessor(exporter),
  );
  const provider = new BasicTracerProvider({ spanProcessors });
  const attributes = { zero: 0, no: false, empty: "", below: -5, half: 0.5, list: ["é", "😀"] };
  const links = [{ context: { traceId: TRACE_ID, spanId: spanId(2), traceFlags: 1 } }];
  const sent = provider
    .getTracer("scope")
    .startSpan("work", { attributes, links, kind: 2, startTime: [1_760_000_000, 123_456_000] });
  sent.recordException(new TypeError("broke"));
  sent.setStatus({ code: 2 }).end();
  await provider.shutdown();
  server.close();

  expect(decoded).toHaveLength(2);
  expect(decoded[0]).toEqual(decoded[1]);
  expect(decoded[0].fragments[0].spans[0]).toMatchObject({
    id: sent.spanContext().spanId,
    startTime: 1_760_000_000_123.456,
    status: "error",
    error: { type: "TypeError", message: "broke" },
    attributes: {
      ...attributes,
      "otel.kind": "client",
      "otel.scope.name": "scope",
      "otel.links": [{ spanId: spanId(2) }],
    },
  });
});

it("takes integers and times as strings or numbers, to the microsecond", () => {
  const attributes = [
    { key: "a", value: { intValue: "25" } },
    { key: "b", value: { intValue: 25 } },
    { key: "c", value: { intValue: "9007199254740993" } },
  ];
  const text = JSON.stringify(otlpRequest([otlpSpan(1, {}, { attributes, startTimeUnixNano: "1760000000123456789" })]));
  for (const body of [text, text.replace('"1760000000123456789"', "1760000000123456789")]) {
    const [span] = fromText(body).fragments[0]!.spans;
    expect(span!.attributes).toEqual({ a: 25, b: 25, c: "9007199254740993" });
    expect(span!.startTime).toBe(1_760_000_000_123.457);
  }
});

it("takes one trace id in any spelling, and refuses only the span with a malformed one", () => {
  const { fragments, rejected } = decodeSpans(
    otlpSpan(1, {}, { parentSpanId: "" }),
    otlpSpan(2, {}, { traceId: TRACE_ID.toUpperCase(), parentSpanId: "0".repeat(16) }),
    otlpSpan(3, {}, { traceId: base64(TRACE_ID), parentSpanId: base64(spanId(1)) }),
    otlpSpan(4, {}, { traceId: "abcdef" }),
    otlpSpan(0),
  );
  expect(fragments).toMatchObject([
    { traceId: TRACE_ID, spans: [{ parentId: null }, { parentId: null }, { parentId: spanId(1) }] },
  ]);
  expect(decodeOtlp(asProtobuf(), "protobuf").fragments[0]!.traceId).toBe(TRACE_ID);
  expect(JSON.parse(String(encodeOtlpResponse("json", rejected))).partialSuccess).toEqual({
    rejectedSpans: "2",
    errorMessage: expect.stringMatching(/spans\[3\]\.traceId: a trace id must be 16 bytes.*spans\[4\]\.spanId/),
  });
});

it("encodes answers as the protocol says", () => {
  expect(String(encodeOtlpResponse("json", []))).toBe("{}");
  expect(encodeOtlpResponse("protobuf", [])).toHaveLength(0);
  const partial = encodeOtlpResponse("protobuf", [{ where: "a", reason: "b", spans: 3 }]);
  expect([...partial]).toEqual([0x0a, 8, 0x08, 3, 0x12, 4, ...Buffer.from("a: b")]);
  expect([...encodeOtlpStatus("protobuf", "no")]).toEqual([0x12, 2, ...Buffer.from("no")]);
  expect(["Application/JSON; charset=utf-8", "text/plain"].map(otlpEncodingOf)).toEqual(["json", undefined]);
});

it("reads Tempo's names, and an empty request", () => {
  const spans = [otlpSpan(1, {}, { status: { code: "STATUS_CODE_ERROR", message: "no" } })];
  const { fragments } = fromText(JSON.stringify({ batches: [{ instrumentationLibrarySpans: [{ spans }] }] }));
  expect(fragments[0]!.spans).toMatchObject([{ status: "error", error: { message: "no" } }]);
  expect(fromText("{}")).toEqual({ fragments: [], rejected: [] });
});

it("keeps a handled exception as an event of a span that did not fail", () => {
  const events = [{ name: "exception", attributes: keyValues({ "exception.type": "CancelledError" }) }];
  expect(spanWith({}, { events })).toMatchObject({
    status: "ok",
    error: null,
    attributes: { "otel.events": [{ name: "exception" }] },
  });
});

it("keeps a large resource on root spans only", () => {
  const request = otlpRequest([otlpSpan(1), otlpSpan(2, {}, { parentSpanId: spanId(1) })], { big: "x".repeat(5000) });
  const { spans } = fromText(JSON.stringify(request)).fragments[0]!;
  expect(spans.map(({ attributes }) => "otel.resource" in attributes)).toEqual([true, false]);
});

it("treats __proto__ as any other key", () => {
  const key = "llm.input_messages.0.__proto__.polluted";
  const span = spanWith({ ["__proto__"]: { polluted: true }, [key]: true, "openinference.span.kind": "constructor" });
  expect(Object.keys(span.attributes)).toContain("__proto__");
  expect(span.kind).toBe("custom");
  expect(({} as any).polluted ?? span.attributes.polluted).toBeUndefined();
});

it.each(["[]", '{"resourceSpans":{}}', '{"resourceSpans":[1]}', '{"resource_spans":[]}', "{"])("refuses %s", (text) => {
  expect(() => fromText(text)).toThrow(FormatError);
});

it("answers damaged protobuf with spans or a FormatError, and nothing else", () => {
  const whole = asProtobuf({ "gen_ai.request.model": "m", list: [1, { a: "b" }] });
  let refused = 0;
  fc.assert(
    fc.property(fc.nat(whole.length - 1), fc.nat(255), (at, byte) => {
      try {
        decodeOtlp(Buffer.from(whole).fill(byte, at, at + 1), "protobuf");
      } catch (error) {
        expect(error).toBeInstanceOf(FormatError);
        refused++;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(refused).toBeGreaterThan(0);
});
