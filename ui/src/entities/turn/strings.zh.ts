// Labels for token counts, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  noSuchRun: (revision) => `此会话中没有 <cell ${revision}> 的记录。`,
  tokens: {
    brief: (input, cachedPercent, output) =>
      `输入 ${input} token${cachedPercent === null ? "" : `（缓存命中 ${cachedPercent}%）`}，输出 ${output}`,
    total: (all) => `${all} token`,
    exact: (input, cached, output) => `输入 ${input} token，其中 ${cached} 来自缓存；输出 ${output}`,
  },
});
