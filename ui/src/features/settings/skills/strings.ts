// The words of the skills page.
export const strings = {
  lead: "A skill teaches the agent one kind of work. The model sees only its name and description until it needs the rest.",
  noSession: "Skills are chosen for a session or its project. Start a session to see them.",
  start: "Start a session",
  session: "Session",
  project: "Project",
  scope: (session: string, project: string) =>
    `For the session “${session}” in ${project}. A session’s choice wins over its project’s.`,
  inSession: (name: string) => `${name} in this session`,
  inProject: (name: string) => `${name} in this project`,
  sources: { bundled: "Bundled", user: "Yours", workspace: "Workspace" },
  own: (folder: string) =>
    `To add your own, put NAME/SKILL.md in the folder “skills” of the workspace, or of ${folder}.`,
};
