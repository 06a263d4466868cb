// Opening and exporting sessions, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  open: "打开",
  folder: "在文件夹中工作…",
  folderDetail: "就地工作：结果保存在该文件夹中",
  folderDialog: "在文件夹中工作",
  notebook: "打开笔记本…",
  notebookDetail: "Jupyter、R Markdown 或 Quarto",
  notebooks: "笔记本",
  package: "打开会话包…",
  packageDetail: ".assay 文件",
  packages: "会话包",
  opening: "正在打开",
  withoutData:
    "此笔记本没有附带数据。可将文件拖到这里以使用副本，或在笔记本所在的文件夹中工作，届时单元格可以读写该文件夹。",
  workIn: (folder) => `在“${folder}”中工作`,
  export: "导出",
  formats: {
    html: { label: "HTML 报告", detail: "单个文件，可离线阅读" },
    markdown: { label: "Markdown 报告", detail: "便于继续编辑" },
    notebook: { label: "笔记本", detail: "不含被替换的单元格和失败的尝试" },
    everything: { label: "含全部尝试的笔记本", detail: "所有单元格，按运行时的原样" },
    bibtex: { label: "来源（BibTeX）", detail: "回答中引用的内容" },
    package: { label: "会话包", detail: "历史和文件，不含密钥" },
  },
  listing: "正在列出内容",
  holds: (turns, cells, files) => `会话包将包含 ${turns} 个问题、${cells} 个单元格及其输出，以及 ${files} 个文件。`,
  earlierVersions: (count) => `及 ${count} 个早期版本`,
  withEarlier: (runs) => `包含文件的早期版本${runs > 0 ? `，以及单元格的 ${runs} 次早期运行` : ""}`,
  moreFiles: (count) => `显示更多（还有 ${count} 个）`,
  secretsAreMasked: "Assay 识别出的密钥和密码会被遮盖。",
  savePackage: "保存会话包…",
  changedFile: (name) => `“${name}”已被修改`,
  changedFileDetail: "此会话导入或导出该文件后，它又被修改过，而会话中没有这些修改。如果覆盖，Assay 会保留一份副本。",
  overwrite: "覆盖",
  exporting: (name) => `正在写入 ${name}`,
  exported: (name) => `已保存 ${name}`,
  reveal: "在文件夹中显示",
  dismiss: "关闭提示",
});
