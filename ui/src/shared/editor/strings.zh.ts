// The editors, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  more: (count) => `… 还有 ${count.toLocaleString()} 个字符`,
  phrases: { Completions: "补全建议", "Selection deleted": "已删除所选内容" },
});
