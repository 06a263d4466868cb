// Pairs a folder's English strings with their translation, and switches between the two.

export interface Translation {
  /** The folder's exported `strings` object, which components read while rendering. */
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

/** Overwrites in place and keeps each nested object, since a module may hold one, such as `strings.form`. */
export function overwrite(shown: object, words: object) {
  for (const [key, value] of Object.entries(words)) {
    const old = (shown as Words)[key];
    if (isGroup(old) && isGroup(value)) overwrite(old, value);
    else (shown as Words)[key] = value;
  }
}
