// Naming a file in a message, in Chinese.
import { strings } from "../../mentions/strings";
import { translation } from "../translation";

export default translation(strings, {
  offers: "可附加的文件",
});
