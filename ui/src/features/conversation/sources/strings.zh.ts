// Databases, the web, and what answers cite, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  sources: "来源",
  export: "导出 BibTeX",
  number: (sourceNumber) => `[${sourceNumber}]`,
  numbered: (sourceNumber, title) => `来源 ${sourceNumber}：${title}`,
  caveat: "这里只说明该来源曾被获取，不代表它支持这一说法。",
  mentionedTitle: (text) => `${text} 曾被提及，但未经查询`,
  mentionedText: "它出现在某条记录、某项输出或你的消息中，但它本身的记录未被获取。",
  untraced: "未经检索",
  untracedTitle: (text) => `${text} 未经检索`,
  untracedText: "此会话从未获取或显示过它。它可能出自模型的记忆，也可能是编造的，引用前请先核实。",
  summary: (texts) => `有 ${texts.length} 个标识符并非来自此会话获取的内容：${texts.join("；")}`,
  found: "检索结果",
  hits(count, total) {
    if (total !== null && total > count) return `${count} 条，共 ${total.toLocaleString()} 条`;
    return count === 0 ? "没有结果" : `${count} 条结果`;
  },
  cached: "缓存的响应",
  cachedText: "未连接到该服务，这里显示的是它之前的响应。",
  more: (count) => `再显示 ${count} 条`,
});
