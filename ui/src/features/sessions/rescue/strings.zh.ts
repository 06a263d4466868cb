// The choice after a damaged store, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  title: "Assay 的记录已损坏",
  setAside:
    "保存对话和笔记本的文件已损坏。Assay 已保留所有仍可读取的内容，并将损坏的文件原样另存。丢失的单元格或消息会在原处注明。工作区中的文件未受影响。",
  backup: (moment) => `可以用 ${moment} 的备份将缺失的会话恢复到当时的状态。其他会话保持不变。`,
  noBackup: "没有备份，无法在此恢复缺失的内容。",
  recovered: "所属会话已丢失的文件将列在“Recovered files”（找回的文件）下。",
  show: "显示损坏的文件",
  restore: "恢复备份",
  restoring: "正在恢复…",
  decline: "不恢复，继续",
  goOn: "继续",
});
