// The grid, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  loading: "正在读取表格",
  updating: "正在更新数据行…",
  size: (rows, columns) =>
    `${rows === null ? "正在统计行数" : `${rows.toLocaleString()} 行`} × ${columns.toLocaleString()} 列`,
  types: { integer: "整数", number: "数值", text: "文本", date: "日期", boolean: "逻辑值" },
  copy: "复制所选内容",
  copied: "已复制",
  tooMany: (max) => `一次最多复制 ${max.toLocaleString()} 个单元格。请缩小选区，或先筛选行。`,
  noRows: "没有数据行",
  goTo: "转到行",
  tryAgain: "重试",
});
