import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";

export interface Ticket {
  position: number;
  length: number;
}

/** Values put aside in a temporary file that has no name, so that nothing is left behind however the process ends. */
export class Spill<Value> {
  private readonly descriptor: number;
  private size = 0;

  constructor() {
    const folder = mkdtempSync(join(tmpdir(), "tellwatch-"));
    this.descriptor = openSync(join(folder, "spill"), "a+");
    rmSync(folder, { recursive: true, force: true });
  }

  put(value: Value): Ticket {
    const bytes = serialize(value);
    writeFileSync(this.descriptor, bytes);
    this.size += bytes.length;
    return { position: this.size - bytes.length, length: bytes.length };
  }

  get({ position, length }: Ticket): Value {
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.descriptor, bytes, 0, length, position);
    return deserialize(bytes);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
