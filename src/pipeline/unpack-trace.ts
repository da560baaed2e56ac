import { type SharedValues, type Step, Unpacker } from "../../core/history/index.js";
import { cached, cutMarker, type Trace } from "../../core/model/index.js";
import { assembleTrace } from "../formats/assemble.js";
import type { Fragment, PackedFragment } from "../formats/fragment.js";
import { unpackStep } from "../formats/unpack.js";
import { OpenTraces } from "./open-traces.js";
import type { FragmentRedactor } from "./redact.js";

/**
 * Unpacks a fragment's steps in place. Only a sender that refers to values which it never sent can be at fault here,
 * and the rest of its trace stands.
 */
export function unpackSteps(unpacker: Unpacker, shared: SharedValues, steps: (Step | undefined)[]): void {
  unpacker.add(shared);
  for (const step of steps.filter((step) => step !== undefined)) {
    for (const { field, reason } of unpackStep(step, unpacker)) {
      const marker = cutMarker(reason);
      Object.assign(step, { [field]: field === "input" || field === "output" ? marker : { truncated: marker } });
    }
  }
}

/** Gives the unpacker for each of one trace's fragments, by its table. Without a table, a fragment stands alone. */
export function unpackersByTable(): (table: string | undefined) => Unpacker {
  const ofTable = cached<string, Unpacker>(() => new Unpacker());
  return (table) => (table === undefined ? new Unpacker() : ofTable(table));
}

/** The trace that these fragments make, in the order in which they were taken in. They are unpacked in place. */
export function unpackTrace(fragments: PackedFragment[]): Trace {
  const unpackerOf = unpackersByTable();
  for (const { table, shared, header, spans } of fragments)
    unpackSteps(unpackerOf(table?.id), shared, [header, ...spans]);
  return assembleTrace(fragments);
}

/** The trace that these fragments make, as it would be stored. */
export function redactedTrace(fragments: Fragment[], redact: FragmentRedactor): Trace {
  const { pack } = new OpenTraces().visit();
  return unpackTrace(fragments.map((fragment) => redact(pack(fragment).fragment)));
}
