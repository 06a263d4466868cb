// The words of the MCP page.
export const strings = {
  lead: "An MCP server gives the agent more tools. It starts when it is first needed, and Assay asks before a tool is used. Private projects use none.",
  none: "No server has been added.",
  add: "Add a server",
  edit: (name: string) => `Edit ${name}`,
  delete: (name: string) => `Delete ${name}`,
  use: (name: string) => `Use ${name}`,
  test: "Test",
  testing: "Waiting for the server",
  answered: (tools: string[]) =>
    tools.length === 0
      ? "The server answered, but it has no tools."
      : `The server has ${tools.length === 1 ? "1 tool" : `${tools.length} tools`}: ${tools.join(", ")}.`,
  confirmTitle: "Delete this server?",
  confirm: (name: string) => `“${name}” will be removed from mcp.json, with its variables and headers.`,
  confirmAction: "Delete",
  file: (folder: string) => `Servers are kept in mcp.json in ${folder}, which you can also edit.`,
  form: {
    name: "Name",
    nameExample: "lab-inventory",
    taken: (name: string) => `There is already a server called “${name}”. Choose another name, or edit that one.`,
    kind: "How it is reached",
    kinds: { command: "Command", url: "URL" },
    command: "Program",
    commandExample: "uvx",
    args: "Arguments, one on each line",
    url: "URL",
    urlExample: "https://example.org/mcp",
    unconfined: "This program runs as you, outside the sandbox. Add only one that you trust.",
    substitution: "In a value, ${NAME} stands for that environment variable.",
    env: {
      title: "Variables",
      add: "Add a variable",
      name: "Variable name",
      value: "Variable value",
      remove: "Remove this variable",
    },
    headers: {
      title: "Headers",
      add: "Add a header",
      name: "Header name",
      value: "Header value",
      remove: "Remove this header",
    },
    save: "Save",
    cancel: "Cancel",
  },
};
