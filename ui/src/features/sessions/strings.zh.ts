// The sidebar, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  product: "Assay",
  pane: "会话",
  resize: "调整侧边栏宽度",
  search: "搜索所有会话",
  commands: "命令面板",
  create: "新建会话",
  none: "你的会话将列在这里。",
  today: "今天",
  week: "过去一周",
  earlier: "更早",
  older: "显示更早的会话",
  working: "工作中",
  asking: "等待你的答复",
  actions: (title) => `“${title}”的操作`,
  fork: "创建分支",
  rename: "重命名",
  name: "会话名称",
  delete: "删除",
  confirmTitle: "要删除此会话吗？",
  confirm: (title, inPlace) =>
    inPlace
      ? `“${title}”的对话和笔记本将被永久删除。其文件夹保持不变。`
      : `“${title}”的对话、笔记本和工作区将被永久删除。你所添加文件的原件仍留在原处。`,
  confirmFile: (title) => `“${title}”的对话、已保存的变量和未保存的修改将被永久删除。文件本身保持不变。`,
  show: "显示侧边栏",
  hide: "隐藏侧边栏",
  sessionsIn: (folder) => `“${folder}”中的笔记本和对话`,
  settings: "设置",
  moveTo: "移动到",
  move: "移动",
  leaveTitle: "要将此会话移出私密项目吗？",
  leave: (title, project) =>
    `“${project}”不是私密项目。移入后，“${title}”的对话和文件可被发送到任何模型、网站和 MCP 服务器。`,
  newProject: "新建项目",
  projectName: "项目名称",
  createProject: "创建",
  projectLead: "同一项目的会话共用指令、记忆和技能。你可以在项目设置中将其设为私密。",
  cancel: "取消",
  createIn: (project) => `在“${project}”中新建会话`,
  settingsOf: (project) => `“${project}”的设置`,
  private: "私密项目",
  emptyProject: "没有会话",
  forkAction: "创建分支",
  forkDetail: "一份独立的副本，包含变量",
});
