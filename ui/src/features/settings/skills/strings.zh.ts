// The skills page, in Chinese.
import { translation } from "@/shared/locale/translation";
import { strings } from "./strings";

export default translation(strings, {
  lead: "每项技能教会智能体一类工作。在用到之前，模型只会看到技能的名称和简介。",
  noSession: "技能按会话或其所属项目选用。新建会话后即可查看。",
  start: "新建会话",
  session: "会话",
  project: "项目",
  scope: (session, project) => `适用于“${project}”中的会话“${session}”。会话的选择优先于项目的选择。`,
  inSession: (name) => `在此会话中使用 ${name}`,
  inProject: (name) => `在此项目中使用 ${name}`,
  sources: { bundled: "内置", user: "自定义", workspace: "工作区" },
  own: (folder) => `要添加自己的技能，请将 NAME/SKILL.md 放入工作区或 ${folder} 下的“skills”文件夹。`,
});
