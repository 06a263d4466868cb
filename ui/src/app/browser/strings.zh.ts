// Words that only a browser shows, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  lost: "与 Assay 的连接已断开。这不会停止单元格。你现在的操作将在连接恢复后发送。",
  reconnecting: "正在重新连接",
  refused: "Assay 不再接受此页面。请打开“assay web”输出的地址，此页面随后也会恢复。",
  folderOnServer: "运行 Assay 的计算机上的文件夹",
  folders: "文件夹",
  parentFolder: "上级文件夹",
  moreFolders: "这里还有更多文件夹。请输入所需文件夹的路径。",
  chooseFolder: "选择此文件夹",
  cancel: "取消",
});
