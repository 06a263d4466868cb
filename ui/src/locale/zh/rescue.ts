// The choice after a damaged store, in Chinese.
import { strings } from "../../rescue/strings";
import { translation } from "../translation";

export default translation(strings, {
  title: "Assay 的记录已损坏",
  setAside: "无法读取保存对话和笔记本的文件。该文件已原样另存，Assay 已新建一个文件。工作区中的文件未受影响。",
  backup: (moment) => `可以用 ${moment} 的备份将会话恢复到当时的状态。此后新建的会话也会保留。`,
  noBackup: "没有备份，无法在此恢复之前的对话和笔记本。",
  recovered: "所属会话已丢失的文件将列在“Recovered files”（找回的文件）下。",
  show: "显示损坏的文件",
  restore: "恢复备份",
  restoring: "正在恢复…",
  decline: "不恢复，继续",
  goOn: "继续",
});
