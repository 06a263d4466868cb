// What the types cannot check of the translation, and the choice of a language.
import { afterEach, expect, test } from "vitest";
import { strings as requests } from "@/features/conversation/permissions/strings";
import { strings as settings } from "@/features/settings/strings";
import { formatDuration, formatDateTime } from "@/shared/design/quantities";
import { resolveLocale, useLocale } from "@/shared/locale/store";
import { showChinese, TRANSLATIONS } from "./chinese";

const FOLDERS = import.meta.glob<object>("@/**/strings.ts", { eager: true, import: "strings" });

const leaves = (group: object, path = ""): [string, unknown][] =>
  Object.entries(group).flatMap<[string, unknown]>(([key, value]) =>
    typeof value === "object" ? leaves(value, `${path}${key}.`) : [[path + key, value]],
  );
const shape = (group: object) =>
  Object.fromEntries(leaves(group).map(([path, value]) => [path, typeof value === "function" ? value.length : null]));

afterEach(() => {
  showChinese(false);
  useLocale.setState(null, true);
});

test.each(Object.entries(FOLDERS))("%s has a translation with the same keys and arguments", (_, strings) => {
  const found = TRANSLATIONS.filter(({ shown }) => shown === strings);
  expect(found.map(({ translated }) => shape(translated))).toEqual([shape(strings)]);
});

test("Chinese is written with its own punctuation", () => {
  const all = TRANSLATIONS.flatMap(({ translated }) => leaves(translated));
  expect(all.filter(([, text]) => typeof text === "string" && /\p{sc=Han}[,.:;?!()]/u.test(text))).toEqual([
    ["newName", "笔记.txt"],
  ]);
});

test("each kind of permission has its own wording", () => {
  const kinds = ["network", "unsandboxed", "install", "environment", "mcp", "compute", "replay", "budget"];
  showChinese(true);
  expect(kinds.filter((kind) => requests.wording(kind).text.includes(kind))).toEqual([]);
  expect(requests.wording("budget").title("200000 more tokens")).toContain("200,000 个 token");
});

test("a group that a module holds follows the language, there and back", () => {
  const words = settings.storage.parts;
  showChinese(true);
  useLocale.setState("zh-CN", true);
  expect([words.caches[0], formatDuration(61_000)]).toEqual(["缓存", "1 分 1 秒"]);
  expect(formatDateTime(new Date(2026, 2, 4, 15, 6).getTime())).toBe("2026年3月4日 15:06");
  showChinese(false);
  expect([words.caches[0], formatDuration(61_000)]).toEqual(["Caches", "1 min 1 s"]);
});

test.each([
  ["system", ["zh-Hans-CN", "en"], "zh-CN"],
  ["system", ["de-DE", "zh", "en"], "zh-CN"],
  ["system", ["en-GB", "zh-CN"], "en"],
  [null, ["de-DE"], "en"],
  ["en", ["zh-CN"], "en"],
  ["zh", ["en-US"], "zh-CN"],
])("the setting %s on a system in %j gives %s", (locale, system, expected) => {
  expect(resolveLocale(locale, system)).toBe(expected);
});
