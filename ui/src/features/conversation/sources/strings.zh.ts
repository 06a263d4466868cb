// Databases, the web, and what answers cite, in Chinese.
import { formatMoment } from "@/shared/design/quantities";
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

const { database } = strings;

export default translation(strings, {
  database: (name) => (name.toLowerCase() === "web" ? "网页" : database(name)),
  sources: "来源",
  export: "导出 BibTeX",
  number: (place) => `[${place}]`,
  numbered: (place, title) => `来源 ${place}：${title}`,
  authors: (names) => (names.length > 3 ? `${names.slice(0, 3).join(", ")} 等` : names.join(", ")),
  retrieved: (at) => `获取于 ${formatMoment(at)}`,
  caveat: "这里只说明该来源曾被获取，不代表它支持这一说法。",
  mentionedTitle: (text) => `${text} 曾被提及，但未经查询`,
  mentionedText: "它出现在某条记录、某项输出或你的消息中，但它本身的记录未被获取。",
  untraced: "未经检索",
  untracedTitle: (text) => `${text} 未经检索`,
  untracedText: "此会话从未获取或显示过它。它可能出自模型的记忆，也可能是编造的，引用前请先核实。",
  summary: (texts) => `有 ${texts.length} 个标识符并非来自此会话获取的内容：${texts.join("；")}`,
  found: "检索结果",
  hits: (count, total) =>
    total !== null && total > count
      ? `${count} 条，共 ${total.toLocaleString()} 条`
      : count === 0
        ? "没有结果"
        : `${count} 条结果`,
  kept: "缓存的响应",
  keptText: "未连接到该服务，这里显示的是它之前的响应。",
  more: (count) => `再显示 ${count} 条`,
  services: {
    lead: "智能体可以检索以下服务，首次访问每个主机前会先询问你。获取的内容随会话保存。",
    search: "网页搜索",
    engine: "搜索引擎",
    noEngine: "设置其中之一后，智能体才能搜索网页。",
    needsAddress: (label) => `${label} 需要一个实例的地址。请在下方填写。`,
    needsKey: (label) => `${label} 需要 API 密钥。请在下方填写。`,
    databases: "数据库",
    email: "联系邮箱",
    emailText: "可选。它会发送给要求提供访问者身份的数据库，其中一些会因此响应得更快。",
    emailExample: "you@example.edu",
    edit: (label) => `编辑 ${label}`,
    noAddress: "尚无地址",
    ownAddress: "自定义地址",
    hasKey: "已保存密钥",
    address: "地址或镜像地址",
    addressExample: "https://search.example.edu",
    key: "API 密钥",
    keyKept: "已保存。输入新密钥即可替换。",
    removeKey: "移除已保存的密钥",
    offline: "Assay 处于离线状态，无法访问这些服务。离线开关在“通用”中。",
    save: "保存",
    saved: "已保存。",
    cancel: "取消",
  },
});
