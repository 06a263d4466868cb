// English or Chinese, from the settings and the system.
import { useSettingsState } from "@/entities/settings/store";
import { tongueFor, useTongue, type Tongue } from "@/shared/locale/store";
import { report } from "@/shared/state/notices";

/** The localStorage key of the last locale, so that a Chinese UI does not open in English before the settings load. */
const LAST_LOCALE = "last-locale";

let chinese: typeof import("./chinese") | undefined;

const wanted = () =>
  tongueFor(useSettingsState.getState().settings?.locale ?? localStorage.getItem(LAST_LOCALE), navigator.languages);

function show(tongue: Tongue) {
  chinese?.showChinese(tongue === "zh-CN");
  document.documentElement.lang = tongue;
  useTongue.setState(tongue, true);
}

async function update() {
  try {
    if (wanted() === "zh-CN") chinese ??= await import("./chinese");
    // The choice may have changed meanwhile.
    show(wanted());
  } catch (error) {
    show("en");
    report(error);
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
