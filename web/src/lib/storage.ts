function openStorage(): Pick<Storage, "getItem" | "setItem"> {
  try {
    return localStorage;
  } catch {
    const items = new Map<string, string>();
    return { getItem: (key) => items.get(key) ?? null, setItem: (key, value) => void items.set(key, value) };
  }
}

/** `localStorage` or, in a browser that blocks site data and throws at its very name, a stand-in for this page's life. */
export const storage = openStorage();
