// Naming a file in a message, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  suggestions: "可附加的文件",
});
