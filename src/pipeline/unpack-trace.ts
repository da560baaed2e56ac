import { type SharedValues, type Step, Unpacker } from "../../core/history/index.js";
import { cached, cutMarker, type Trace } from "../../core/model/index.js";
import { assembleTrace } from "../formats/assemble.js";
import type { Fragment, PackedFragment } from "../formats/fragment.js";
import { unpackStep } from "../formats/unpack.js";
import { OpenTraces } from "./open-traces.js";
import type { FragmentRedactor } from "./redact.js";

/** Only a sender that refers to values which it never sent can be at fault here, and the rest of its trace stands. */
function unpackLeniently(step: Step, unpacker: Unpacker): void {
  for (const { field, reason } of unpackStep(step, unpacker)) {
    const marker = cutMarker(reason);
    Object.assign(step, { [field]: field === "input" || field === "output" ? marker : { truncated: marker } });
  }
}

/** Unpacks one trace's fragments, which must come in the order in which they were taken in. */
export class FragmentUnpacker {
  readonly #tables = cached<string, Unpacker>(() => new Unpacker());
  #unpacker = new Unpacker();

  /** Without a table, a fragment stands alone. */
  begin(table: string | undefined): void {
    this.#unpacker = table === undefined ? new Unpacker() : this.#tables(table);
  }

  /** Changes the steps in place. */
  unpack(shared: SharedValues, steps: (Step | undefined)[]): void {
    this.#unpacker.add(shared);
    for (const step of steps) if (step) unpackLeniently(step, this.#unpacker);
  }
}

/** The trace that these fragments make. They are unpacked in place. */
export function unpackTrace(fragments: PackedFragment[]): Trace {
  const unpacker = new FragmentUnpacker();
  for (const { table, shared, header, spans } of fragments) {
    unpacker.begin(table?.id);
    unpacker.unpack(shared, [header, ...spans]);
  }
  return assembleTrace(fragments);
}

/** The trace that these fragments make, as it would be stored. */
export function redactedTrace(fragments: Fragment[], redact: FragmentRedactor): Trace {
  const { pack } = new OpenTraces().visit();
  return unpackTrace(fragments.map((fragment) => redact(pack(fragment).fragment)));
}
