// Labels for a retrieved record or web page, in Chinese.
import { formatDateTime } from "@/shared/design/quantities";
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

const { database } = strings;

export default translation(strings, {
  database: (name) => (name.toLowerCase() === "web" ? "网页" : database(name)),
  authors: (names) => (names.length > 3 ? `${names.slice(0, 3).join(", ")} 等` : names.join(", ")),
  retrieved: (at) => `获取于 ${formatDateTime(at)}`,
});
