import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { StoreInputError } from "../errors.js";
import { makeKeyFile, readKeyFile } from "./key-file.js";

// A sealed secret is `sealed:1:<the key's id>:<base64 of the nonce, the tag and the AES-256-GCM ciphertext>`.

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SHORTEST_KEY = 32;
const KEY_RULE = `at least ${SHORTEST_KEY} characters, such as \`openssl rand -hex 32\` prints`;

function keyOf(text: string) {
  const derived = (purpose: string, bytes: number) =>
    Buffer.from(hkdfSync("sha256", text, "tellwatch", purpose, bytes));
  return { prefix: `sealed:1:${derived("id", 6).toString("hex")}:`, bytes: derived("secrets", 32) };
}

type Key = ReturnType<typeof keyOf>;

/**
 * Encrypts the secrets in a database under a key that is kept outside it: TELLWATCH_SECRET_KEY, or else a file that is
 * made when the first secret is stored. What the file's key sealed still opens once the variable is set.
 */
export class Keyring {
  readonly #given = process.env.TELLWATCH_SECRET_KEY?.trim() || undefined;

  constructor(readonly file: string) {
    if (this.#given !== undefined && this.#given.length < SHORTEST_KEY) {
      throw new StoreInputError("invalid", `TELLWATCH_SECRET_KEY must have ${KEY_RULE}.`);
    }
  }

  seal(secret: string): string {
    const key = this.#keys()[0] ?? this.#makeKey();
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key.bytes, nonce);
    const body = Buffer.concat([cipher.update(secret, "utf8"), cipher.final()]);
    return key.prefix + Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64");
  }

  /** Undefined if it was sealed under a key that is not here, or has been altered. */
  open(sealed: string): string | undefined {
    const key = this.#keys().find(({ prefix }) => sealed.startsWith(prefix));
    if (!key) return undefined;
    const bytes = Buffer.from(sealed.slice(key.prefix.length), "base64");
    try {
      const decipher = createDecipheriv(CIPHER, key.bytes, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  /** Whether it is under the key that `seal` uses. */
  isCurrent(sealed: string): boolean {
    const [key] = this.#keys();
    return key !== undefined && sealed.startsWith(key.prefix);
  }

  /** The file is read each time, since another thread may make it and an operator may put it back. */
  #keys(): Key[] {
    return [this.#given, readKeyFile(this.file)].flatMap((text) =>
      text !== undefined && text.length >= SHORTEST_KEY ? keyOf(text) : [],
    );
  }

  #makeKey(): Key {
    const refusal = (cause: string) =>
      new StoreInputError(
        "invalid",
        `A secret cannot be encrypted, because the key file ${this.file} ${cause}. Mend that, or set TELLWATCH_SECRET_KEY to ${KEY_RULE}.`,
      );
    try {
      makeKeyFile(this.file);
    } catch (error) {
      throw refusal(`cannot be made (${(error as NodeJS.ErrnoException).code})`);
    }
    const [key] = this.#keys();
    if (!key) throw refusal("cannot be read or holds no key");
    return key;
  }
}
