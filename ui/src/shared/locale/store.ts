// The locale that the UI is shown in.
import { create } from "zustand";

export type Tongue = "en" | "zh-CN";

/** Null until the strings of the first locale have loaded. */
export const useTongue = create<Tongue | null>(() => null);

/** `locale` is the setting; `system` lists the system's languages, the preferred one first. */
export function tongueFor(locale: string | null, system: readonly string[]): Tongue {
  const wanted = [locale, ...system].find((tag) => /^(?:en|zh)\b/.test(tag ?? ""));
  return wanted?.startsWith("zh") ? "zh-CN" : "en";
}

/** The locale for `Intl`. In English, dates follow the system's region, unless that would write them in Chinese. */
export function dateLocale(): string | undefined {
  const tongue = useTongue.getState() ?? "en";
  return tongue === "en" && !Intl.DateTimeFormat().resolvedOptions().locale.startsWith("zh") ? undefined : tongue;
}
