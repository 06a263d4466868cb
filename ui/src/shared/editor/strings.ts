// The editor's words.
export const strings = {
  more: (count: number) => `… ${count.toLocaleString()} more characters`,
  /** Screen reader labels, keyed by CodeMirror's own phrases. */
  phrases: { Completions: "Completions", "Selection deleted": "Selection deleted" },
};
