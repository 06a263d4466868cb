// Plans, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  plan: "计划",
  active: "正在执行的计划",
  status: { proposed: "待你确认", approved: "已批准", discarded: "已放弃", revised: "已修改" },
  approve: "批准并运行",
  revise: "修改",
  discard: "放弃",
  done: "已完成",
  progress: (done, all) => `已完成 ${done} / ${all}`,
});
