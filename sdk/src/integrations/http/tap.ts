export interface BodyListener {
  /** The next part has been asked for. */
  read(): void;
  chunk(bytes: Uint8Array): void;
  end(): void;
  error(error: unknown): void;
  cancel(): void;
}

/** A client that is about to retry drops a failure's body unread. It says what went wrong, so it gets this long to come. */
const ERROR_BODY_GRACE_MS = 1000;

/**
 * The same response, with a listener that sees each part of the body before the caller does. A streamed body is read
 * only as the caller reads; any other is read at once, so that its span ends even if the caller never looks.
 */
export function tapBody(response: Response, streamed: boolean, listener: BodyListener): Response {
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  // Taken late, and through `response`: until then fetch can still free the connection of a response that was dropped.
  const upstream = () => (reader ??= (response.body as ReadableStream<Uint8Array>).getReader());
  let dropped = false;

  async function forward(controller: ReadableStreamDefaultController<Uint8Array>): Promise<boolean> {
    listener.read();
    try {
      const { value } = await upstream().read();
      if (value) listener.chunk(value);
      else listener.end();
      if (!dropped && value) controller.enqueue(value);
      else if (!dropped) controller.close();
      return value !== undefined;
    } catch (error) {
      listener.error(error);
      controller.error(error);
      return false;
    }
  }

  async function forwardAll(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    while (await forward(controller));
  }

  function cancel(reason: unknown): Promise<void> | undefined {
    dropped = true;
    if (response.ok) {
      listener.cancel();
      return upstream().cancel(reason);
    }
    const giveUp = () => upstream().cancel(reason).catch(listener.error);
    setTimeout(giveUp, ERROR_BODY_GRACE_MS).unref?.();
    return undefined;
  }

  const body = new ReadableStream<Uint8Array>(
    streamed
      ? { cancel, pull: async (controller) => void (await forward(controller)) }
      : { cancel, start: (controller) => void forwardAll(controller) },
    { highWaterMark: 0 },
  );
  return withBody(response, body);
}

/** The same response once all of its body has come. One that broke off breaks off at the same place. */
export async function readWhole(response: Response): Promise<Response> {
  const chunks: Uint8Array[] = [];
  let failure: { error: unknown } | undefined;
  try {
    for await (const chunk of response.body ?? []) chunks.push(chunk);
  } catch (error) {
    failure = { error };
  }
  const pending = chunks.values();
  const pull = (controller: ReadableStreamDefaultController<Uint8Array>) => {
    const { done, value } = pending.next();
    if (!done) controller.enqueue(value);
    else if (failure) controller.error(failure.error);
    else controller.close();
  };
  return withBody(response, new ReadableStream({ pull }, { highWaterMark: 0 }));
}

function withBody(response: Response, body: ReadableStream<Uint8Array>): Response {
  const { status, statusText, headers, url, redirected, type } = response;
  return Object.defineProperties(new Response(body, { status, statusText, headers }), {
    url: { value: url },
    redirected: { value: redirected },
    type: { value: type },
  });
}
