// Words for a cell's language and state.
export const strings = {
  syntax: { python: "Python", r: "R", markdown: "Markdown", raw: "Text" },
  running: "Running",
  queued: "Queued",
  status: { error: "Failed", interrupted: "Interrupted", skipped: "Skipped" },
  cost: (cpu: string | null) => `Time taken and peak memory${cpu ? `. CPU time: ${cpu}` : ""}`,
};
