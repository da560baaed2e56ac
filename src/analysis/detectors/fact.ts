/** A fact about a context or a part of one, worked out once for all the detectors that ask, and forgotten with it. */
export function fact<Subject extends object, Value>(compute: (subject: Subject) => Value): (subject: Subject) => Value {
  const values = new WeakMap<Subject, Value>();
  return (subject) => {
    let value = values.get(subject);
    if (value === undefined && !values.has(subject)) {
      value = compute(subject);
      values.set(subject, value);
    }
    return value as Value;
  };
}
