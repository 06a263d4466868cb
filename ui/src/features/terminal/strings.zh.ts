// The terminal, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  input: "终端。按 F6 离开，按 Ctrl+Shift+Y 切换屏幕阅读器模式。",
  tooMuchOutput: "输出过多，无法朗读。请逐行阅读。",
  screenReaderOn: "屏幕阅读器模式已开启。",
  screenReaderOff: "屏幕阅读器模式已关闭。",
  ended: (status) => `Shell 已结束，状态码为 ${status}。`,
  restart: "启动新的 Shell",
});
