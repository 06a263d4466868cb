// Pairs a folder's English with its translation, and puts one or the other in force.

export interface Translation {
  /** The folder's own object, which its components read as they draw. */
  shown: object;
  english: object;
  translated: object;
}

type Words = Record<string, unknown>;

const isGroup = (value: unknown): value is Words => typeof value === "object" && value !== null;

const copyOf = (group: object): Words =>
  Object.fromEntries(Object.entries(group).map(([key, value]) => [key, isGroup(value) ? copyOf(value) : value]));

/** `tsc` fails if `translated` lacks a string, has one too many, or takes other arguments. */
export function translation<Strings extends object>(strings: Strings, translated: NoInfer<Strings>): Translation {
  return { shown: strings, english: copyOf(strings), translated };
}

/** Each group stays the same object, since a module may hold one, such as `strings.form`. */
export function overwrite(shown: object, words: object) {
  for (const [key, value] of Object.entries(words)) {
    const old = (shown as Words)[key];
    if (isGroup(old) && isGroup(value)) overwrite(old, value);
    else (shown as Words)[key] = value;
  }
}
