import { randomUUID } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { startServer } from "../../support/command.js";

// A `home` is the address of a project's start page: a server's URL, with `?project=` for any but the default one.

/** The address of a page or a route in the same project as `home`. */
export function at(home: string, path: string): string {
  const url = new URL(path, home);
  for (const [name, value] of new URL(home).searchParams) url.searchParams.set(name, value);
  return url.href;
}

export const read = async (home: string, path: string) => (await fetch(at(home, `/api/v1${path}`))).json();

export async function write(home: string, method: string, path: string, body: unknown) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(at(home, `/api/v1${path}`), { method, headers, body: JSON.stringify(body) });
  expect(response.ok, await response.text()).toBe(true);
}

/** The home of an empty project, which keeps a test apart from the others at far less cost than a server of its own. */
export async function newProject(url: string): Promise<string> {
  const id = randomUUID().slice(0, 8);
  await write(url, "POST", "/projects", { id });
  return `${url}/?project=${id}`;
}

/** For a test of what holds for a whole server, such as accounts and keys. It ends with the test. */
export async function ownServer(...options: Parameters<typeof startServer>) {
  const server = await startServer(...options);
  onTestFinished(async () => void (await server.stop("SIGKILL")));
  return server;
}
