// The words of the dialog that offers a backup after the store was damaged.
export const strings = {
  title: "Assay’s records were damaged",
  setAside:
    "The file that holds your conversations and notebooks was damaged. Assay has kept all that could be read, and has set the damaged file aside unchanged. A cell or message that was lost says so in its place. The files in your workspaces are untouched.",
  backup: (moment: string) =>
    `A backup from ${moment} can bring back the sessions that are missing, as they were then. The others stay as they are.`,
  noBackup: "There is no backup, so whatever is missing cannot be brought back here.",
  recovered: "Files whose session is gone will be listed under “Recovered files”.",
  show: "Show the damaged file",
  restore: "Restore the backup",
  restoring: "Restoring…",
  decline: "Go on without it",
  goOn: "Go on",
};
