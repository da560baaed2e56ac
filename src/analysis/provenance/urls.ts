import querystring from "node:querystring";

/** Chinese and Japanese put no space after a link, so it ends at their punctuation or where their script takes over. */
const PROSE_AFTER = /[\u3000-\u303f\uff00-\uffef]|(?<=[A-Za-z\d])[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]/;
const URL = new RegExp(`https?://(?:(?!${PROSE_AFTER.source})[^\\s<>"'\`\\\\|[\\]{}]){1,8000}`, "g");

function withoutPunctuation(url: string): string {
  let end = url.length;
  let unopened = url.split(")").length - url.split("(").length;
  while (".,;:!?*_".includes(url.charAt(end - 1)) || (url[end - 1] === ")" && unopened-- > 0)) end--;
  return url.slice(0, end);
}

/** Equal for spellings of one link: with or without `www`, a fragment, tracking or escapes. */
function keyOf(url: string): string {
  return (querystring.unescape(url.replaceAll("&amp;", "&")).split(PROSE_AFTER, 1)[0] ?? url)
    .replace(/^https?:\/\/(?:www\.)?|#.*|[?&]utm_[^&#]*/gi, "")
    .replace(/\/(?=\?|$)/, "")
    .toLowerCase();
}

export function urlsIn(text: string): { start: number; end: number; key: string }[] {
  return Array.from(text.matchAll(URL), ({ 0: found, index: start }) => {
    const url = withoutPunctuation(found);
    return { start, end: start + url.length, key: keyOf(url) };
  });
}
