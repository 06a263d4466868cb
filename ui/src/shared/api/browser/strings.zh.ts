// The errors of a browser's connection and uploads, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  unreachable: "无法连接到 Assay。请检查“assay web”是否在运行。",
  proxyAnswered: (status) => `无法连接到 Assay：中间的服务器返回了状态 ${status}。`,
  noWebSocket: "无法建立到 Assay 的 WebSocket。如果中间有代理，它必须转发 WebSocket。",
  notSent: "连接在 Assay 确认此操作之前断开了。",
  unreadable: (path) => `无法读取“${path}”。它可能已被修改或移动。`,
  tooManyFiles: (most) => `一次最多上传 ${most.toLocaleString()} 个文件和文件夹。`,
});
