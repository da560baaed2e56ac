import { createRequire } from "node:module";
import type { Root } from "protobufjs";
import type { Json, JsonObject } from "../../../core/model/index.js";
import { FormatError } from "../fragment.js";

// The field numbers of opentelemetry-proto's trace service, and of google.rpc.Status. Other fields are skipped.
const SCHEMA = `syntax = "proto3";
message Request { repeated ResourceSpans resourceSpans = 1; }
message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
message Resource { repeated KeyValue attributes = 1; }
message ScopeSpans { Scope scope = 1; repeated Span spans = 2; }
message Scope { string name = 1; string version = 2; }
message Span {
  bytes traceId = 1; bytes spanId = 2; string traceState = 3; bytes parentSpanId = 4; string name = 5; int32 kind = 6;
  fixed64 startTimeUnixNano = 7; fixed64 endTimeUnixNano = 8;
  repeated KeyValue attributes = 9; uint32 droppedAttributesCount = 10;
  repeated Event events = 11; uint32 droppedEventsCount = 12;
  repeated Link links = 13; SpanStatus status = 15; fixed32 flags = 16;
}
message Event { fixed64 timeUnixNano = 1; string name = 2; repeated KeyValue attributes = 3; }
message Link { bytes traceId = 1; bytes spanId = 2; repeated KeyValue attributes = 4; }
message SpanStatus { string message = 2; int32 code = 3; }
message KeyValue { string key = 1; AnyValue value = 2; }
message AnyValue {
  oneof value {
    string stringValue = 1; bool boolValue = 2; int64 intValue = 3; double doubleValue = 4;
    ArrayValue arrayValue = 5; KeyValueList kvlistValue = 6; bytes bytesValue = 7;
  }
}
message ArrayValue { repeated AnyValue values = 1; }
message KeyValueList { repeated KeyValue values = 1; }
message Response { PartialSuccess partialSuccess = 1; }
message PartialSuccess { int64 rejectedSpans = 1; string errorMessage = 2; }
message Status { string message = 2; }`;

let root: Root | undefined;

/** Loaded on first use, because most commands and many servers never see protobuf. */
function messageType(name: string) {
  root ??= (createRequire(import.meta.url)("protobufjs") as typeof import("protobufjs")).parse(SCHEMA).root;
  return root.lookupType(name);
}

/** A request starts with the tag of its first field and soon has that of a second, a byte that JSON cannot hold. */
export function looksLikeProtobuf(head: Uint8Array): boolean {
  return head[0] === 0x0a && head.includes(0x12);
}

/** An export request in the shape of OTLP/JSON, with its ids in base64. */
export function decodeProtobufRequest(bytes: Uint8Array): Json {
  const request = messageType("Request");
  try {
    return request.toObject(request.decode(bytes), { longs: String, bytes: String });
  } catch (error) {
    throw new FormatError(`not a valid OTLP protobuf request: ${(error as Error).message}`);
  }
}

export function encodeProtobuf(name: "Request" | "Response" | "Status", message: JsonObject): Uint8Array {
  const type = messageType(name);
  return type.encode(type.fromObject(message)).finish();
}
