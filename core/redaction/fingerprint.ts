const TWO_DIGIT_COUNTRY = "2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]";
const COUNTRY_CODE = new RegExp(`^(?:[17]|${TWO_DIGIT_COUNTRY}|\\d{3})`);

/** The number as dialled inside its country, less any trunk prefix: the part that all its spellings share. */
function nationalNumber(phone: string): string {
  const dialled = phone.replace(/(?<=\d)\s?(?:x|ext).*/is, "").replace(/[^\d+]/g, "");
  const digits = dialled.replace(/^(?:00|011(?=\d{10}))/, "+");
  const international = digits.startsWith("+") || /^[1-9]\d{11}/.test(digits);
  const national = international ? digits.replace("+", "").replace(COUNTRY_CODE, "") : digits;
  return national.slice(-10).replace(/^0+/, "");
}

/** The first 12 hex digits of HMAC-SHA256. */
export function keyedDigest(text: string, key: string): string {
  // Loaded on first use, so that apps in the other modes do not pay for it at start-up.
  return process.getBuiltinModule("node:crypto").createHmac("sha256", key).update(text).digest("hex").slice(0, 12);
}

/** The `fp=` of a marker. Spellings of one address or number give the same result. */
export function fingerprintOf(type: "email" | "phone", value: string, key: string): string {
  return keyedDigest(type === "email" ? value.trim().normalize().toLowerCase() : nationalNumber(value), key);
}
