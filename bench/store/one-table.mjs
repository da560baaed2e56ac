// The yardstick for ingest: parses each request and inserts its spans into one SQLite table, with the same durability.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import Sqlite from "better-sqlite3";

const db = new Sqlite(process.argv[2]);
db.pragma("journal_mode = wal");
db.pragma("synchronous = full");
db.exec(`
  create table spans (trace_id text, id text, name text, start_time real, body text, primary key (trace_id, id));
  create index spans_newest on spans (start_time)`);
const insert = db.prepare("insert or replace into spans values (?, ?, ?, ?, ?)");

const insertOtlp = db.transaction(({ resourceSpans }) => {
  for (const span of resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans))) {
    insert.run(span.traceId, span.spanId, span.name, span.startTimeUnixNano / 1e6, JSON.stringify(span));
  }
});

/** A row has to stand alone, so the batch's references to shared values are followed. */
const insertBatch = db.transaction(({ traces }) => {
  for (const { id, header, spans, shared } of traces) {
    const itemsOf = (piece) =>
      Array.isArray(piece) ? shared[piece[0]].slice(piece[1], piece[1] + piece[2]) : [shared[piece]];
    const follow = (value) => {
      if (typeof value !== "object" || value === null) return value;
      if (value.$ !== undefined) return Array.isArray(value.$) ? value.$.flatMap(itemsOf) : shared[value.$];
      for (const key in value) value[key] = follow(value[key]);
      return value;
    };
    follow(shared);
    for (const span of header ? [...spans, { id: "", ...header }] : spans) {
      insert.run(id, span.id, span.name, span.startTime, JSON.stringify(follow(span)));
    }
  }
});

const server = createServer({ keepAliveTimeout: 65_000 }, async (request, response) => {
  if (request.method === "GET") {
    const { user, system } = process.cpuUsage();
    return response.end(`process_cpu_seconds_total ${(user + system) / 1e6}\n`);
  }
  (request.url === "/v1/traces" ? insertOtlp : insertBatch)(JSON.parse(await buffer(request)));
  response.end("{}");
});
server.listen(0, "127.0.0.1", () => console.log(`listening on http://127.0.0.1:${server.address().port} `));
