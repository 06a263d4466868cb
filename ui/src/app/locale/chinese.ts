// Simplified Chinese for every folder. This is loaded only when it is wanted.
import { overwrite, type Translation } from "@/shared/locale/translation";

export const TRANSLATIONS = Object.values(
  import.meta.glob<Translation>("@/**/strings.zh.ts", { eager: true, import: "default" }),
);

export function showChinese(isOn: boolean) {
  for (const { shown, english, translated } of TRANSLATIONS) overwrite(shown, isOn ? translated : english);
}
