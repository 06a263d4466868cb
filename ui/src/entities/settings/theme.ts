// Light or dark, from the settings and the system.
import { create } from "zustand";
import { shell } from "@/shared/api/backend";
import { runInBackground } from "@/shared/state/notices";
import { useSettingsState } from "./store";

/** The localStorage key of the last theme, so that a dark window does not open white before the settings load. */
const LAST_THEME = "last-theme";

export const useScheme = create<"light" | "dark">(() => "light");

export function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  function paint() {
    const theme = useSettingsState.getState().settings?.theme ?? localStorage.getItem(LAST_THEME);
    const scheme = theme === "dark" || (theme !== "light" && system.matches) ? "dark" : "light";
    document.documentElement.dataset.scheme = scheme;
    useScheme.setState(scheme, true);
  }
  paint();
  system.addEventListener("change", paint);
  useSettingsState.subscribe(({ settings }, before) => {
    if (!settings || settings.theme === before.settings?.theme) return;
    localStorage.setItem(LAST_THEME, settings.theme);
    paint();
    if (shell && (before.settings || settings.theme !== "system")) runInBackground(shell.themeTitleBar(settings.theme));
  });
}
