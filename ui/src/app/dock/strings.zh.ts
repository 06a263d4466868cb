// Tabs, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  tabs: {
    notebook: "笔记本",
    variables: "变量",
    timeline: "时间线",
    agents: "智能体",
    jobs: "作业",
    console: "控制台",
    help: "帮助",
    terminal: "终端",
    step: "步骤",
  },
  states: {
    saved: "",
    unsaved: "未保存",
    conflict: "此处和磁盘上都有修改",
    damaged: "磁盘上的文件已损坏",
    missing: "磁盘上已不存在",
  },
  running: (count) => `${count} 个正在运行`,
  asText: "文本",
  separator: "，",
  newTab: "打开标签页",
  actions: (title) => `标签页“${title}”的操作`,
  close: "关闭",
  closeOthers: "关闭其他",
  splitRight: "向右拆分",
  splitDown: "向下拆分",
  maximise: "最大化",
  restore: "还原布局",
  showInSidebar: "在侧边栏中显示",
  openAsText: "以文本方式打开",
  saveAs: "另存为笔记本文件…",
});
