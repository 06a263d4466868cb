// The shared controls and units of time, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  cancel: "取消",
  close: "关闭",
  dismiss: "关闭提示",
  copy: "复制",
  copied: "已复制",
  broken: (cause) => `无法显示：${cause}`,
  tryAgain: "重试",
  toBottom: "跳到末尾",
  units: { ms: "毫秒", s: "秒", min: "分", h: "小时" },
});
