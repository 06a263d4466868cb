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
  undoneCell: "已撤销",
  undoneCellHint: "它所在的一轮已撤销，因此“全部运行”会跳过它。如需再次使用，请单独运行。",
  revertToo: (count) => (count === 1 ? "一并还原" : `一并还原这 ${count.toLocaleString()} 个文件`),
  revertTooHint: "将它们还原到本轮之前的状态。当前内容会保留为一个版本。",
  deleted: (count) => `删除了 ${count.toLocaleString()} 个文件：`,
  names: (paths, more) => paths.join("、") + (more > 0 ? `，以及另外 ${more.toLocaleString()} 个` : ""),
  restore: (count) => (count === 1 ? "恢复" : "全部恢复"),
  filesOnly: "撤销仅对文件有效。",
  working: "正在恢复",
  fork: "创建分支",
  forkDetail: "一份独立的副本，包含变量",
  forkNow: "为此会话创建分支",
  forkBefore: "从本轮之前创建分支",
  forking: "正在创建分支",
});
