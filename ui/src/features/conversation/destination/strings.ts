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
  privateRule: "This project is private: no web, no MCP, and no network for cells.",
  offline: {
    tag: "Offline",
    title: "Network",
    switch: "Work offline",
    lead: "Keeps everything on this computer: no remote models, databases, web, downloads or clusters. Models on this computer still work, and what was retrieved can still be read.",
    limit: "MCP servers and jobs that run on this computer are programs of their own, which it cannot bind.",
    inForce: "Assay is offline: neither it nor a cell connects to another computer, whatever was allowed before.",
    unenforcedTag: "Offline, except cells",
    unenforced:
      "There is no sandbox here, so the offline switch cannot bind cells: their code can still reach the network.",
    end: "Go back online",
  },
  sent: "See exactly what was sent",
  permissions: "Manage permissions…",
};
