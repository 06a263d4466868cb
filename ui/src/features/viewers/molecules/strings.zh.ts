// The molecule viewer, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  find: "查找名称",
  none: "此文件中没有分子。",
  range: (from, to, all) =>
    to - from === all ? `${all.toLocaleString()} 个分子` : `第 ${from + 1}–${to} 个，共 ${all.toLocaleString()} 个`,
  previous: "上一页分子",
  next: "下一页分子",
  unnamed: (line) => `第 ${line} 行`,
  weight: strings.weight,
  fields: (number) => `${number.toLocaleString()} 个字段`,
  undrawn: (line, cause) => `无法绘制第 ${line} 行的分子：${cause}`,
  noAtoms: "未能读取到原子",
  noEnd: "内容不完整，缺少 M END",
  manyAtoms: (max) => `原子数超过 ${max}`,
});
