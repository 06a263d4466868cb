// English or Chinese, from the settings and the system.
import { useSettingsState } from "@/entities/settings/store";
import { resolveLocale, useLocale, type UiLocale } from "@/shared/locale/store";
import { showError } from "@/shared/state/notices";

/** The localStorage key of the last locale, so that a Chinese UI does not open in English before the settings load. */
const LAST_LOCALE = "last-locale";

let chinese: typeof import("./chinese") | undefined;

const preferredLocale = () =>
  resolveLocale(useSettingsState.getState().settings?.locale ?? localStorage.getItem(LAST_LOCALE), navigator.languages);

function show(locale: UiLocale) {
  chinese?.showChinese(locale === "zh-CN");
  document.documentElement.lang = locale;
  useLocale.setState(locale, true);
}

async function update() {
  try {
    if (preferredLocale() === "zh-CN") chinese ??= await import("./chinese");
    // The choice may have changed meanwhile.
    show(preferredLocale());
  } catch (error) {
    show("en");
    showError(error);
  }
}

export function followLocale() {
  void update();
  addEventListener("languagechange", () => void update());
  useSettingsState.subscribe(({ settings }, before) => {
    if (!settings || settings.locale === before.settings?.locale) return;
    localStorage.setItem(LAST_LOCALE, settings.locale);
    void update();
  });
}
