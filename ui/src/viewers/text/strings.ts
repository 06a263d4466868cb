// The text viewer's words.
export const strings = {
  save: "Save",
  discard: "Discard edits",
  unsaved: "Not saved",
  stored: "A stored version, which cannot be edited",
  cut: "This file is too long to edit here, and only its start is shown.",
  changed: "The file has changed since you began to edit it.",
  unreadable: (cause: string) => `${cause} Your edits are still here.`,
  replaceTitle: "Replace the changed file?",
  replace: "Replace",
  replaceWhy: (name: string) =>
    `Something else changed ${name} after you began to edit it. Saving replaces that change with your text.`,
  discardTitle: "Discard your edits?",
  discardWhy: (name: string) => `${name} is shown again as it is on disk.`,
  type: (extension: string) => (extension ? `${extension.toUpperCase()} file` : "File"),
  notText: "It is not text, and has no viewer. A cell can read it.",
};
