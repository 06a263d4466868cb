// The words of the choice after a damaged store.
export const strings = {
  title: "Assay’s records were damaged",
  setAside:
    "The file that holds your conversations and notebooks could not be read. It has been set aside unchanged, and Assay has started a new one. The files in your workspaces are untouched.",
  backup: (moment: string) =>
    `A backup from ${moment} can bring your sessions back as they were then. Any that you have made since stay too.`,
  noBackup: "There is no backup, so the earlier conversations and notebooks cannot be brought back here.",
  recovered: "Files whose session is gone will be listed under “Recovered files”.",
  show: "Show the damaged file",
  restore: "Restore the backup",
  restoring: "Restoring…",
  decline: "Go on without it",
  goOn: "Go on",
};
