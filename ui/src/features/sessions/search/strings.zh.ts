// The search across sessions, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  title: "搜索所有会话",
  hint: "搜索所有会话",
  lead: "在名称、问题、回答、代码和输出中查找。",
  searching: "正在搜索…",
  nothing: (query) => `没有会话包含“${query}”。`,
  more: "显示更早的结果",
  gone: "该单元格已被编辑或删除，不在笔记本中。",
  kinds: { name: "名称", question: "问题", answer: "回答", code: "代码", output: "输出" },
});
