// The console, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  empty: "在这里用笔记本的变量试运行代码。除非你添加，否则它不会进入笔记本。",
  input: "控制台代码",
  hint: "按 Enter 运行，按 ↑ 调出历史",
  language: "控制台的语言",
  kernelOf: (notebook) => `代码在 ${notebook} 的内核上运行`,
  clear: "清空控制台",
  addToNotebook: "添加到笔记本",
  showInNotebook: "在笔记本中显示",
});
