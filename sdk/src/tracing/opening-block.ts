// A span with no callback becomes current for the rest of the calling code. When an async function awaits, that code
// goes on in its caller, which is not inside the span. No hook reports an await, so the call stack tells the two apart.

interface Frame {
  /** Where its function starts. */
  fn: string;
  /** How far that function has got. */
  position: number;
  isAwaiting: boolean;
  isNodes: boolean;
}

type Boundary = (...args: never[]) => unknown;

const MAX_FRAMES = 200;

function frameOf(site: NodeJS.CallSite): Frame {
  const file = site.getFileName() ?? "";
  return {
    fn: `${file}:${site.getEnclosingLineNumber()}:${site.getEnclosingColumnNumber()}`,
    position: site.getPosition(),
    isAwaiting: site.isAsync(),
    isNodes: file.startsWith("node:"),
  };
}

/** The calls that led to `boundary`, innermost first. Empty where they are too many, or the runtime does not tell. */
function framesBelow(boundary: Boundary): Frame[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = MAX_FRAMES;
    Error.prepareStackTrace = (_error, sites) => sites;
    const holder = { stack: [] as NodeJS.CallSite[] };
    Error.captureStackTrace(holder, boundary);
    const sites = holder.stack;
    return sites.length < MAX_FRAMES ? sites.filter((site) => site.getLineNumber() !== null).map(frameOf) : [];
  } catch {
    return [];
  } finally {
    // Unlike an assignment, this does not throw where Error is frozen.
    Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  }
}

const callsBelow = (boundary: Boundary) => framesBelow(boundary).filter(({ isAwaiting }) => !isAwaiting);

/** How many of the outermost calls two stacks have in common. */
function sharedDepth(a: Frame[], b: Frame[]): number {
  const differs = (_: Frame, depth: number) =>
    a.at(-1 - depth)?.fn !== b.at(-1 - depth)?.fn || a.at(-1 - depth)?.position !== b.at(-1 - depth)?.position;
  const depth = a.findIndex(differs);
  return depth < 0 ? a.length : depth;
}

/** The code that opened a span with no callback. */
export class OpeningBlock {
  readonly #opened: Frame[];
  /** The function that holds the span with `using`, and those of its callers to which the context is left. */
  #held: { by: Frame; callers: Frame[] } | undefined;
  #isSameTick = true;

  /** `open` is the function that the app called. */
  constructor(open: Boundary) {
    this.#opened = callsBelow(open);
    void Promise.resolve().then(() => (this.#isSameTick = false));
  }

  /** For when `using` reads the span's disposer, which may be a few calls out from where a helper opened it. */
  noteUsing(): void {
    if (this.#held || !this.#isSameTick) return;
    const reading = callsBelow(framesBelow);
    const outermostFirst = this.#opened.toReversed();
    const shared = sharedDepth(this.#opened, reading);
    const depth = outermostFirst[shared]?.fn === reading.at(-1 - shared)?.fn ? shared : shared - 1;
    const by = outermostFirst[Math.min(depth, outermostFirst.length - 1)];
    if (!by) return;
    // Node puts the context back when it returns from a callback.
    const start = outermostFirst.slice(0, depth).findLastIndex(({ isNodes }) => isNodes) + 1;
    this.#held = { by, callers: outermostFirst.slice(start, outermostFirst.indexOf(by)) };
  }

  /** True only where the stack shows that the code which runs now is outside the block. */
  get isLeft(): boolean {
    if (this.#held) return this.#held.callers.length > 0 && this.#isInCaller(this.#held);
    // A span that is ended by hand has no block to leave, but its own opening is not inside it.
    const { length } = this.#opened;
    return this.#isSameTick && length > 0 && sharedDepth(this.#opened, callsBelow(framesBelow)) === length;
  }

  #isInCaller({ by, callers }: { by: Frame; callers: Frame[] }): boolean {
    const frames = framesBelow(framesBelow);
    const isInBlock = ({ fn, position }: Frame) => fn === by.fn && position > by.position;
    // In a recursion the callers are in blocks of the same function.
    const outerBlocks = this.#isSameTick ? callers.filter(isInBlock).length : 0;
    if (frames.filter(isInBlock).length > outerBlocks) return false;
    const isCaller = (frame: Frame) => callers.some(({ fn }) => fn === frame.fn);
    if (this.#isSameTick) return frames.some(isCaller);
    // Later on, a caller that stands where it stood may be a queue or a retry loop that the block uses too.
    const hasMovedOn = (frame: Frame) =>
      isCaller(frame) && !callers.some(({ fn, position }) => fn === frame.fn && position === frame.position);
    return frames.some((frame) => frame.fn === by.fn || hasMovedOn(frame));
  }
}
