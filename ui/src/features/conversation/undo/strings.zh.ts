// Undoing and forking, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  undo: "撤销本轮",
  undoHint: "将变量和文件恢复到本轮之前的状态。你此后更改过的文件不受影响。",
  undoFilesHint: "将文件恢复到本轮之前的状态。你此后更改过的文件不受影响。",
  redo: "重做",
  redoHint: "恢复本轮所做的更改",
  undone: "本轮已撤销。",
  revertToo: (count) => (count === 1 ? "一并还原" : `一并还原这 ${count.toLocaleString()} 个文件`),
  revertTooHint: "将它们还原到本轮之前的状态。当前内容会保留为一个版本。",
  filesOnly: "撤销仅对文件有效。",
  working: "正在恢复",
  forkNow: "为此会话创建分支",
  forkBefore: "从本轮之前创建分支",
  forking: "正在创建分支",
});
