// The editor's words.
export const strings = {
  more: (count: number) => `… ${count.toLocaleString()} more characters`,
  /** For screen readers, by CodeMirror's names for them. */
  phrases: { Completions: "Completions", "Selection deleted": "Selection deleted" },
};
