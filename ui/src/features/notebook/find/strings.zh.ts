// Finding and replacing, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  title: "在笔记本中查找和替换",
  find: "查找",
  replaceWith: "替换为",
  replace: "替换",
  replaceAll: "全部替换",
  previous: "上一个匹配项",
  next: "下一个匹配项",
  close: "关闭查找",
  options: { matchesCase: "区分大小写", isWholeWord: "全字匹配", isRegex: "正则表达式" },
  faultyPattern: "表达式有误",
  count: (count) => (count === 0 ? "无匹配项" : `${count.toLocaleString()} 个匹配项`),
  position: (number, count) => `第 ${number.toLocaleString()} 个，共 ${count.toLocaleString()} 个`,
  replaced: (count) => `已替换 ${count.toLocaleString()} 处`,
});
