// The structure viewer, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  style: "样式",
  styles: { cartoon: "卡通", stick: "棍状", sphere: "球状" },
  colour: "着色",
  colours: { chain: "按链", spectrum: "按序列位置", element: "按元素", b: "按 B 因子或 pLDDT" },
  reset: "重置视图",
  facts: (atoms, chains) => `${atoms.toLocaleString()} 个原子 · ${chains.toLocaleString()} 条链`,
  scale: (min, max) => `红色 ${min} 至蓝色 ${max}`,
  how: "拖动可旋转，滚动可缩放，点击原子可显示名称",
  keys: "按方向键旋转结构，同时按住 Shift 可平移，按 + 和 - 缩放",
  noAtoms: "未能从此文件读取到原子：文件已损坏，或不含坐标。选择“文本”可查看。",
  damaged: (cause) => `无法读取此结构（${cause}）。选择“文本”可查看。`,
  manyAtoms: (atoms, max) => `此结构有 ${atoms.toLocaleString()} 个原子，而查看器最多显示 ${max.toLocaleString()} 个。`,
  noWebGl: "3D 显示需要 WebGL，但本机的显卡驱动不支持。请更新驱动，或选择“文本”查看文件。",
});
