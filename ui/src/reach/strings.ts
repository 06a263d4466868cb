// Words about where a session's data goes.
export const strings = {
  title: "Where this session’s data goes",
  private: "Private",
  local: "Your data goes to a model server on this computer",
  remote: (host: string) => `Your data goes to ${host}`,
  nowhere: "No model: nothing is sent to one",
  alsoOne: (target: string) => `${target} is allowed`,
  alsoMany: (count: number) => `${count} other destinations are allowed`,
  model: "The model",
  sees: "It is sent your messages, file names, the code and its output, and what the agent reads.",
  granted: "Allowed without asking",
  asksFirst: "Any other host or MCP tool needs your permission.",
  sealed: "This project is private: no web, no MCP, and no network for cells.",
  sent: "See exactly what was sent",
  permissions: "Manage permissions…",
};
