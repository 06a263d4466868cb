// The window's frame, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  failed: "Assay 无法启动",
  tabs: { notebook: "笔记本", variables: "变量", timeline: "时间线", agents: "智能体", jobs: "作业", file: "文件" },
  fill: "填满窗格",
  share: "在下方显示笔记本",
  resize: "调整对话和笔记本的宽度",
});
