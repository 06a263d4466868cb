// Saving and waking variables, in Chinese.
import { formatBytes, formatDateTime } from "@/shared/design/quantities";
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

const NAMES_SHOWN = 12;

export default translation(strings, {
  sleep: "休眠",
  sleepDetail: "保存变量并释放内存",
  wake: "唤醒",
  saved: ({ size, saved_at }) => `${formatBytes(size)}，保存于 ${formatDateTime(saved_at)}`,
  transfer: { saving: (language) => `正在保存 ${language} 变量`, waking: (language) => `正在恢复 ${language} 变量` },
  amount: (done, total) => (total === null ? formatBytes(done) : `${formatBytes(done)} / ${formatBytes(total)}`),
  skip: "跳过",
  skipHint: { saving: "放弃本次保存", waking: "不加载变量直接启动。已保存的变量仍会保留。" },
  unsaved(language, names) {
    const more = names.length > NAMES_SHOWN ? ` 等 ${names.length} 个` : "";
    const fate = language === "R" ? "未能保留，或只保留了一部分" : "未能保留";
    return `以下 ${language} 状态${fate}：${names.slice(0, NAMES_SHOWN).join("、")}${more}。`;
  },
  remake: (count) => `重新运行生成它们的 ${count} 个单元格`,
  checkpoints: (language, count) => `之前的内核留下了 ${count} 个 ${language} 变量检查点。`,
  discard: "删除",
  clearTitle: (language) => `删除已保存的 ${language} 变量？`,
  clearText: (saved) => `删除后无法恢复（${saved}）。单元格和文件会保留。`,
  clear: { stop_kernel: "删除并关闭", restart_kernel: "删除并重启" },
  memoryIsShort: (language) => `这台电脑内存不足。空闲的 ${language} 内核可以保存变量并休眠，直到运行下一个单元格。`,
  recover: "恢复检查点",
  recovered: (language, count) =>
    `${language} 变量已恢复到检查点时的状态。${count > 0 ? `检查点之后还运行过 ${count} 个单元格。` : ""}`,
  fatalLeftOut: "导致内核终止的单元格不在其中，以免再次发生。",
  rerun: (count) => `重新运行 ${count} 个单元格`,
  dismiss: "关闭提示",
  quitting: "正在保存变量",
  quittingText: "保存完成后 Assay 将关闭。如果跳过，变量自上次保存以来的更改将会丢失。",
  closing: "正在关闭内核",
  settings: {
    title: "内核休眠",
    lead: "空闲的内核会保存检查点并继续运行。也可以让它休眠，在运行下一个单元格之前释放内存。",
    after: "空闲多久后休眠",
    never: "从不休眠",
    limit: "占用内存超过此值时两者都不做",
    time(seconds) {
      if (seconds % 3600 === 0) return `${seconds / 3600} 小时`;
      return seconds % 60 === 0 ? `${seconds / 60} 分钟` : `${seconds} 秒`;
    },
    size: strings.settings.size,
  },
});
