import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { createAdaptorServer } from "@hono/node-server";
import express from "express";
import fastify from "fastify";
import { Hono } from "hono";
import { describe, expect, it, onTestFinished } from "vitest";
import { clearTraces, getTraces, setCurrentToolCallId, traceTool } from "../index.js";

const IN_FLIGHT = 200;

interface Turn {
  user: string;
  waitsFor: number;
}

let waiting: (() => void)[] = [];
/** Returns only when `waitsFor` requests are inside it at once. */
const lookup = traceTool(async function lookup({ user, waitsFor }: Turn) {
  await new Promise<void>((resolve) => {
    if (waiting.push(resolve) < waitsFor) return;
    for (const release of waiting.reverse()) release();
    waiting = [];
  });
  return user;
});
const greet = traceTool((user: string) => user);

async function chat(turn: Turn) {
  setCurrentToolCallId(`call_${turn.user}`);
  greet(await lookup(turn));
  return getTraces();
}

const start = (path: string | undefined) => path === "/chat" && clearTraces();

const SERVERS: Record<string, () => Server | Promise<Server>> = {
  "node:http": () =>
    createServer(async (incoming, response) => {
      start(incoming.url);
      response.end(JSON.stringify(await chat((await json(incoming)) as Turn)));
    }),
  "node:http, from a helper that is awaited": () => {
    async function admit(incoming: IncomingMessage) {
      const turn = await json(incoming);
      start(incoming.url);
      return turn as Turn;
    }
    return createServer(async (incoming, response) => response.end(JSON.stringify(await chat(await admit(incoming)))));
  },
  "node:http with callbacks": () =>
    createServer((incoming, response) => {
      start(incoming.url);
      let body = "";
      incoming.on("data", (chunk) => (body += chunk));
      incoming.on("end", async () => response.end(JSON.stringify(await chat(JSON.parse(body)))));
    }),
  Express: () =>
    createServer(
      express().post("/:any", express.json(), async (incoming, response) => {
        start(incoming.path);
        response.json(await chat(incoming.body));
      }),
    ),
  async Fastify() {
    const app = fastify().post("/:any", async (incoming) => {
      start(incoming.url);
      return chat(incoming.body as Turn);
    });
    return (await app.ready()).server;
  },
  Hono() {
    const app = new Hono().post("/:any", async (context) => {
      start(context.req.path);
      return context.json(await chat(await context.req.json()));
    });
    return createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  },
};

describe.each(Object.keys(SERVERS))("clearTraces under %s", (name) => {
  async function connect(maxSockets: number) {
    const server = await SERVERS[name]!();
    await once(server.listen(0, "127.0.0.1"), "listening");
    const agent = new Agent({ keepAlive: true, maxSockets, maxFreeSockets: maxSockets });
    onTestFinished(() => {
      agent.destroy();
      server.close();
    });
    const { port } = server.address() as AddressInfo;
    return async (path: string, turn: Turn) => {
      // The body is sent only when asked for, so that it arrives after the handler has started.
      const headers = { "content-type": "application/json", expect: "100-continue" };
      const outgoing = request({ host: "127.0.0.1", port, path, agent, method: "POST", headers });
      outgoing.on("continue", () => outgoing.end(JSON.stringify(turn)));
      const [response] = await once(outgoing, "response");
      return { traces: (await json(response)) as any[], wasReused: outgoing.reusedSocket };
    };
  }

  it(`keeps ${IN_FLIGHT} requests in flight apart, on new connections and on kept ones`, async () => {
    const post = await connect(IN_FLIGHT);
    for (const round of ["new", "kept"]) {
      const users = Array.from({ length: IN_FLIGHT }, (_, n) => `${round}${n}`);
      const replies = await Promise.all(users.map((user) => post("/chat", { user, waitsFor: IN_FLIGHT })));
      expect(replies.map(({ traces }) => [traces[0]?.tool_call_id, ...traces.map((it) => it.output)])).toEqual(
        users.map((user) => [`call_${user}`, user, user]),
      );
      expect(replies.some(({ wasReused }) => wasReused)).toBe(round === "kept");
    }
  });

  it("shows nothing to the connection's next request if that opens no scope", async () => {
    const post = await connect(1);
    expect((await post("/chat", { user: "ann", waitsFor: 1 })).traces).toHaveLength(2);
    expect(await post("/other", { user: "bob", waitsFor: 1 })).toEqual({ traces: [], wasReused: true });
  });
});
