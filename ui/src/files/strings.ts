// Words about the workspace's files.
export const strings = {
  title: "Workspace",
  add: "Add files to the workspace",
  dialog: "Add files",
  none: "No files yet. Drop some on this window.",
  emptyFolder: "Empty",
  more: "Show more files",
  copying: "Copying files",
  andMore: (count: number) => `and ${count.toLocaleString()} more`,
  dropTitle: "Drop to add to the workspace",
  dropText: "Assay works on a copy. Your originals stay as they are.",
};
