// The sequence viewer, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

const MEND = "选择“文本”可查看或修正。";

export default translation(strings, {
  empty: "此文件为空。",
  unknown: `这不是 FASTA、FASTQ、Clustal 或 Stockholm 文件：没有以 >、@、CLUSTAL 或 # STOCKHOLM 开头的行。${MEND}`,
  noSequences: "此比对中没有序列。",
  badLetter: (line, letter) => `第 ${line} 行的“${letter}”不是碱基或残基。${MEND}`,
  noRead: (line) => `第 ${line} 行的读段应以 @ 开头。${MEND}`,
  badQuality: (line, bases) =>
    `第 ${line} 行的读段有 ${bases.toLocaleString()} 个碱基，但质量值的个数与之不符。文件是否不完整？${MEND}`,
  ragged: (sequence, other) =>
    `${sequence.name} 有 ${sequence.letters.length} 列，而 ${other.name} 有 ${other.letters.length} 列。${MEND}`,
  skipped: (lines) => `已跳过第一条序列之前的 ${lines.toLocaleString()} 行`,
  firstAlignment: "仅显示文件中的第一个比对",
  sequences: (number) => `${number.toLocaleString()} 条序列`,
  length: strings.length,
  columns: (number) => `${number.toLocaleString()} 列`,
  quality: "柱高表示质量值，上限为 Phred 40",
  phred64: "按 Phred+64 读取",
  consensus: "一致序列",
  find: "查找名称",
  layout: "布局",
  layouts: { wrapped: "列表", aligned: "比对" },
  noMatch: "没有名称包含此文本。",
});
