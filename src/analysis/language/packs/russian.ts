import { smallPack } from "./small-pack.js";

export const russian = smallPack({
  name: "Russian",
  // Without the letters of its neighbours.
  signs: "(?<=^[^іїєґјљњўђ]*)[а-яё]+(?=[^іїєґјљњўђ]*$)",
  courtesy: "без проблем|нет проблем|не (?:беспокойтесь|волнуйтесь|переживайте)|спасибо.*",
  trouble:
    "не (?:удалось|получилось|прош\\p{L}+|мог\\p{L}*|смог\\p{L}*|был\\p{L}*)|ошибк\\p{L}+|сожалению|невозможно|отклон\\p{L}+|сбой",
  hint: "не|нет|но|однако|извините",
  condition: "если|когда",
  request: "пожалуйста",
  offer: "ещё|еще",
  own: "я \\p{L}+ла?",
  event: "успешно",
  bare: "готово|сделано",
  looking: "наш[её]?л\\p{L}*|провери\\p{L}+",
  old: "уже|вчера",
});
