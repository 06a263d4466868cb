// The editors, in Chinese.
import { strings } from "../../editor/strings";
import { translation } from "../translation";

export default translation(strings, {
  more: (count) => `… 还有 ${count.toLocaleString()} 个字符`,
  phrases: { Completions: "补全建议", "Selection deleted": "已删除所选内容" },
});
