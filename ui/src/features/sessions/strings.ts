// The sidebar's words.

export const strings = {
  product: "Assay",
  pane: "Sessions",
  resize: "Resize the sidebar",
  search: "Search all sessions",
  commands: "Command palette",
  create: "New session",
  none: "Your sessions will be listed here.",
  today: "Today",
  week: "Past week",
  earlier: "Earlier",
  older: "Show older sessions",
  working: "Working",
  asking: "Waiting for your answer",
  actions: (title: string) => `Actions for ${title}`,
  fork: "Fork",
  rename: "Rename",
  name: "Session name",
  delete: "Delete",
  confirmTitle: "Delete this session?",
  confirm: (title: string, inPlace: boolean) =>
    inPlace
      ? `The conversation and notebook of “${title}” will be deleted for good. Its folder stays as it is.`
      : `The conversation, notebook and workspace of “${title}” will be deleted for good. The originals of files that you added stay where they are.`,
  confirmFile: (title: string) =>
    `The conversation, saved variables and unsaved edits of “${title}” will be deleted for good. The file stays as it is.`,
  show: "Show the sidebar",
  hide: "Hide the sidebar",
  sessionsIn: (folder: string) => `Notebooks and conversations in ${folder}`,
  settings: "Settings",
  moveTo: "Move to",
  move: "Move",
  leaveTitle: "Move this session out of a private project?",
  leave: (title: string, project: string) =>
    `“${project}” is not private. There, the conversation and files of “${title}” can be sent to any model, to the web and to MCP servers.`,
  newProject: "New project",
  projectName: "Project name",
  createProject: "Create",
  projectLead: "A project’s sessions share instructions, memory and skills. You can make it private in its settings.",
  cancel: "Cancel",
  createIn: (project: string) => `New session in ${project}`,
  settingsOf: (project: string) => `Settings of ${project}`,
  private: "Private project",
  emptyProject: "No sessions",
  forkAction: "Fork",
  forkDetail: "An independent copy, with its variables",
};
