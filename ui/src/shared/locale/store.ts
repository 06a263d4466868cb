// The locale that the UI is shown in.
import { create } from "zustand";

export type UiLocale = "en" | "zh-CN";

/** Null until the strings of the first locale have loaded. */
export const useLocale = create<UiLocale | null>(() => null);

/** `locale` is the setting; `system` lists the system's languages, the preferred one first. */
export function resolveLocale(locale: string | null, system: readonly string[]): UiLocale {
  const wanted = [locale, ...system].find((tag) => /^(?:en|zh)\b/.test(tag ?? ""));
  return wanted?.startsWith("zh") ? "zh-CN" : "en";
}

/** The locale for `Intl`. In English, dates follow the system's region, unless that would write them in Chinese. */
export function dateLocale(): string | undefined {
  const uiLocale = useLocale.getState() ?? "en";
  return uiLocale === "en" && !Intl.DateTimeFormat().resolvedOptions().locale.startsWith("zh") ? undefined : uiLocale;
}
