// Words that only a browser shows.
export const strings = {
  lost: "The connection to Assay is lost. That stops no cell. What you do now is sent once it is back.",
  reconnecting: "Reconnecting",
  refused: "Assay no longer accepts this page. Open the address that “assay web” printed, and this page goes on too.",
  folderOnServer: "A folder on the computer that runs Assay",
  folders: "Folders",
  parentFolder: "Parent folder",
  moreFolders: "There are more folders here. Type the path of the one that you want.",
  chooseFolder: "Choose this folder",
  cancel: "Cancel",
};
