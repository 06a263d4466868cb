// The agents that work was delegated to, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  working: "工作中",
  done: "已完成",
  failed: "失败",
  cancelled: "已停止",
  stop: "停止此智能体",
  none: "委派任务后，执行任务的智能体会显示在这里。",
  ofCells: "由你的单元格启动",
  ofTurns: "为你的问题启动",
});
