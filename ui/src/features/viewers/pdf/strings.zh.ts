// The PDF viewer, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  page: "页码",
  of: (pages) => `共 ${pages.toLocaleString()} 页`,
  zoomIn: "放大",
  zoomOut: "缩小",
  fit: "适应宽度",
  locked: "此 PDF 需要密码。请用其他程序打开，并另存一份不带密码的副本。",
  damaged: (cause) => `无法显示此 PDF：文件已损坏，或并非 PDF。${cause}`,
  badPage: (page, cause) => `无法显示第 ${page} 页。${cause}`,
});
