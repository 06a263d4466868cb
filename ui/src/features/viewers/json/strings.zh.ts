// The JSON viewer, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  object: (size) => `{${size.toLocaleString()} 个键}`,
  list: (size) => `[${size.toLocaleString()} 项]`,
  more: (left) => `显示更多（还有 ${left.toLocaleString()} 项）`,
  longer: (left) => `另有 ${left.toLocaleString()} 个字符`,
  broken: (problem, line, column) =>
    `无法显示此 JSON：第 ${line} 行第 ${column} 列${problem}。选择“文本”可查看或修正。`,
  endsEarly: "处内容提前结束",
  expected: (what) => `处应为${what}`,
  tooDeep: (max) => `处嵌套超过 ${max} 层`,
  wanted: {
    quote: "右引号",
    name: "带双引号的名称",
    colon: "冒号",
    comma: (close) => `逗号或“${close}”`,
    value: "一个值",
  },
});
