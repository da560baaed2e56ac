const CHARACTERS_PER_TOKEN = 4;

/** Roughly how many tokens a model would count in a request or a reply. */
export const estimatedTokens = (value: object) => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
