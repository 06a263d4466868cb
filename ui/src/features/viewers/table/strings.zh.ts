// The table viewer, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

const tests = {
  contains: "包含",
  equals: "等于",
  differs: "不等于",
  at_least: "≥",
  at_most: "≤",
  missing: "为缺失值",
  present: "非缺失值",
};

export default translation(strings, {
  search: "搜索",
  sheet: "工作表",
  columns: "汇总和筛选",
  column: "列",
  close: "关闭",
  sortBy: (name) => `按 ${name} 排序`,
  summarise: (name) => `汇总和筛选 ${name}`,
  test: "条件",
  tests,
  value: "值",
  filter: "筛选",
  describe: (name, { test, value }) => `${name} ${tests[test]} ${value}`.trim(),
  removeFilter: (filter) => `移除筛选条件：${filter}`,
  sorting: "正在排序",
  summarising: "正在汇总",
  facts: { missing: "缺失值", distinct: "不同值", min: "最小值", max: "最大值", mean: "均值", sd: "标准差" },
  basis: (rows, isWhole) => `基于${isWhole ? "全部" : "前"} ${rows.toLocaleString()} 行，未经筛选`,
  reading: "更改此文件的读取方式",
  readingWhy: "智能体也会获知这些设置。",
  nothingGuessed: "此类文件自带列定义，无需更正。",
  separator: "分隔符",
  separators: { ",": "逗号", ";": "分号", "\t": "制表符", "|": "竖线", ":": "冒号", whitespace: "空格" },
  decimal: "小数点",
  decimals: { ".": "句点", ",": "逗号" },
  encoding: "编码",
  skip: "跳过的行数",
  header: "首行",
  headers: { true: "列名", false: "数据" },
  guess: "自动识别",
  guessAgain: "全部重新识别",
  olderText: "文件在此版本之后已更改，因此该版本以文本显示。恢复后即可按表格查看。",
});
