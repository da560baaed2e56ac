import { isJsonObject, type Json, type JsonObject } from "../../../core/model/index.js";

const PART_TYPE = /^(?:input_|output_|computer_)?(?:image|screenshot|audio|video|file|document|media|blob|uri)/;
const PART_KEY = /^(?:(?:inline|file)_?data|image|document|audio|video)$/i;
const MIME_TYPE = /^(?:image\/|audio\/|video\/|application\/pdf)/;
/** A data URL, or how PNG, JPEG, GIF, WebP and PDF open in base64. */
const ENCODED =
  /^(?:data:(?:image|audio|video|application)\/[\w.+-]+;base64,|iVBORw0KGg|\/9j\/[\w+/]{8}|R0lGOD|UklGR[\w+/]{8}|JVBERi0)/;

/** A part of a message that the model reads and we cannot. */
export function isMediaPart(part: Json): boolean {
  return isJsonObject(part) && (PART_TYPE.test(`${part.type}`) || Object.keys(part).some((key) => PART_KEY.test(key)));
}

export const isEncodedMedia = (text: string) => text.length > 20 && ENCODED.test(text);

/** Inside a result: the picture, recording or file itself, and not a record that names or links to one. */
export function holdsMedia(value: JsonObject): boolean {
  const { type, data = value.blob ?? value.base64 } = value;
  if (type === "image_url" || type === "input_image" || type === "computer_screenshot") return true;
  if (typeof data !== "string") return type === "image" && isJsonObject(value.source ?? null);
  const mime = value.mimeType ?? value.mime_type ?? value.mediaType ?? value.media_type;
  return type === "image" || type === "audio" || (typeof mime === "string" && MIME_TYPE.test(mime));
}
