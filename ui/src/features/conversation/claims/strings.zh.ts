// Where numbers came from, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  fromCell: "来自单元格的输出",
  fromTool: "来自工具的结果",
  fromUser: "来自你的消息",
  fromMessage: "来自工具的结果或你的消息",
  caveat: "这里只说明该数字的出处。",
  untraced: "未经计算",
  untracedTitle: (text) => `${text} 未经计算`,
  untracedText: "模型看到的输出中都没有这个数字。",
  summary: (texts) => `有 ${texts.length} 个数字无法追溯到输出：${texts.join("；")}`,
  notShown: "包含此数字的输出已不在对话或笔记本中。",
});
