// Keeping the user's own files safe from cells, in Chinese.
import { formatBytes } from "@/shared/design/quantities";
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  title: "你的文件与单元格",
  copying: "正在创建安全副本",
  safe: "文件可恢复",
  someReadOnly: (count) => `${count.toLocaleString()} 项受保护`,
  someUnprotected: (count) => `${count.toLocaleString()} 项未受保护`,
  kept: (files, bytes) =>
    `Assay 在此文件夹之外保存了 ${files.toLocaleString()} 个文件（${formatBytes(bytes)}）的副本。即使单元格覆盖或删除了其中的文件，你也可以恢复。`,
  readOnly: "受保护",
  readOnlyText: "这些文件没有副本，因此单元格更改它们之前，Assay 会先询问你。",
  unprotected: "未受保护",
  unprotectedText: "这些文件没有副本，且单元格可以更改或删除它们。",
  allow: "允许更改",
  confirmTitle: "要允许单元格不经询问就更改此项吗？",
  confirm: (path) => `“${path}”没有副本。其中被单元格覆盖或删除的内容将永久丢失。`,
  andMore: (count) => `另有 ${count.toLocaleString()} 项`,
});
