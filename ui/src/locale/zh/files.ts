// The workspace's files, in Chinese.
import { formatBytes } from "../../design/quantities";
import { strings } from "../../files/strings";
import { translation } from "../translation";

export default translation(strings, {
  title: "工作区",
  inPlace: (folder) => `${folder}（就地）`,
  add: "向工作区添加文件",
  none: "还没有文件。可将文件拖到此窗口。",
  emptyFolder: "空",
  more: "显示更多文件",
  tooMany: (count) => `仅显示前 ${count.toLocaleString()} 个。在文件管理器中查看全部`,
  copying: "正在复制文件",
  copyingFile: (name) => `正在复制 ${name}`,
  copied: (done, total) => `${formatBytes(done)} / ${formatBytes(total)}`,
  cancelCopy: "停止复制",
  andMore: (count) => `另有 ${count.toLocaleString()} 个`,
  pastedName: "粘贴的图片",
  pasteTooLarge: (most) => `该图片超过 ${formatBytes(most)}。请先保存为文件，再拖入窗口。`,
  workspaceActions: "工作区操作",
  create: "新建文本文件",
  newName: "笔记.txt",
  recover: "找回已删除的文件",
  actions: (name) => `${name} 的操作`,
  name: "文件名",
  rename: "重命名",
  reveal: "在文件管理器中显示",
  trash: "移到回收站",
  side: "文件视图",
  sides: { content: "内容", history: "历史" },
  back: "返回",
  close: "关闭文件",
  storedVersion: (version) => `这是版本 ${version} 的副本。`,
  showCurrent: "显示当前文件",
});
