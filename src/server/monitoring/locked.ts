/** What is said of a secret that this server cannot decrypt. */
export const lockedMessage = (what: string) =>
  `${what} is encrypted under a key that this server lacks. Enter it again under Settings, or start the server with the key that it had.`;
