// Reproducing a file, in Chinese.
import { formatDuration, formatDateTime } from "@/shared/design/quantities";
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

const about = (ms: number) => (ms < 1000 ? "不到 1 秒" : `约 ${formatDuration(ms)}`);

export default translation(strings, {
  reproduce: "复现",
  reproduceOne: (name) => `复现 ${name}`,
  title: "复现",
  slice: ({ cell_ids, expected_ms }) =>
    `在全新的内核和文件夹中重新运行 ${cell_ids.length} 个单元格，不影响当前会话。预计耗时${about(expected_ms)}。`,
  replaying: (name) => `正在复现 ${name}`,
  preparing: "正在准备",
  progress: (done, total, ms) => `${done} / ${total} 个单元格 · 总计${about(ms)}`,
  cancel: "取消",
  verdicts: { identical: "完全一致", close: "基本一致", differs: "不一致", failed: "失败" },
  meanings: {
    identical: "重新运行生成了相同的文件。",
    close: "重新运行生成了相同的文件，仅小数有微小差异。",
    differs: "重新运行生成了不同的文件。",
    failed: "重新运行未能生成该文件。",
  },
  checked: (at, cells) => `复现于 ${formatDateTime(at)} · ${cells} 个单元格`,
  diff: "此版本与复现结果的差异",
  export: "导出为脚本…",
  exportHint: "一个包含脚本、输入文件和固定版本依赖的文件夹，无需 Assay 即可运行",
  scriptTitle: "导出为脚本",
  scriptVerdicts: {
    identical: "Assay 已运行此脚本，生成了相同的文件。",
    close: "Assay 已运行此脚本，生成了相同的文件，仅小数有微小差异。",
    differs: "Assay 已运行此脚本，但无法证实它生成相同的文件。",
    failed: "Assay 已运行此脚本，但运行失败。",
  },
  notRun: "脚本未获准运行，因此尚未证实它能生成该文件。",
  cells: (count) => `${count} 个单元格`,
  files: (count) => `${count} 个文件`,
  notInNotebook: "已不在笔记本中",
  saveScript: "保存脚本…",
  exportTitle: "为存放脚本及其输入的新文件夹命名",
  folder: (stem) => `${stem}-脚本`,
});
