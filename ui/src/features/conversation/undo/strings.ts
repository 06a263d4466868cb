// Words about undoing and forking.

export const strings = {
  undo: "Undo turn",
  undoHint: "Bring back the variables and files from before this turn. Files that you changed since are left alone.",
  undoFilesHint: "Bring back the files from before this turn. Those that you changed since are left alone.",
  redo: "Redo",
  redoHint: "Bring back what this turn did",
  undone: "This turn is undone.",
  revertToo: (count: number) => (count === 1 ? "Revert it too" : `Revert these ${count.toLocaleString()} too`),
  revertTooHint: "Puts them back as they were before this turn. What they hold now is kept as a version.",
  filesOnly: "Undo covers files only.",
  working: "Bringing things back",
  forkNow: "Fork this session",
  forkBefore: "Fork from before this turn",
  forking: "Forking",
};
