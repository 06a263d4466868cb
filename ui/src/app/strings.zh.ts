// The window's frame, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  failed: "Assay 无法启动",
  resize: "调整对话和标签页的宽度",
  conversation: "对话",
  openConversation: "打开对话",
  closeConversation: "关闭对话",
  showNotebook: "显示笔记本",
});
