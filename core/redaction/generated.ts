const RUN = /[A-Za-z\d+/]{12}[A-Za-z\d+/]*/g;
/** A digit between letters, which a word with a number on its end lacks. */
const MIXED = /[A-Za-z]\d+[A-Za-z]/;
const LONGEST_READ = 512;

/** Whether `value` looks like the output of a random generator, and not like a name such as `orders-db-v2`. */
export function looksGenerated(value: string): boolean {
  const runs = value.length >= 16 && value.slice(0, LONGEST_READ).match(RUN);
  return runs ? runs.some((run) => MIXED.test(run)) : false;
}

/** Whether `value` mixes letters with digits or symbols, as passwords do and the words of a sentence do not. */
export function looksLikePassword(value: string): boolean {
  return (
    value.length >= 7 &&
    /[A-Za-z]/.test(value) &&
    /[\d@#$%^&]|!\w/.test(value) &&
    !/^\d+-[a-z]|^\d+_[a-z]+(?:_[a-z\d]+)*$|:\/\//.test(value)
  );
}
