// A cell that changes elsewhere while the user types in it, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  chooseFirst: (number) => `你输入时，单元格 ${number} 已在别处被修改。请先选择保留哪个版本。`,
  deletedElsewhere: "你正在编辑的单元格已在别处被删除。你的文本在笔记本下方的输入框中。",
});
