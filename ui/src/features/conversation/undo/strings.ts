// Words about undoing and forking.
import { counted } from "@/shared/design/quantities";

export const strings = {
  undo: "Undo turn",
  undoHint: "Bring back the variables and files from before this turn. Files that you changed since are left alone.",
  undoFilesHint: "Bring back the files from before this turn. Those that you changed since are left alone.",
  redo: "Redo",
  redoHint: "Bring back what this turn did",
  undone: "This turn is undone.",
  undoneCell: "Undone",
  undoneCellHint: "Its turn is undone, so Run all passes over it. Run it by itself to use it again.",
  revertToo: (count: number) => (count === 1 ? "Revert it too" : `Revert these ${count.toLocaleString()} too`),
  revertTooHint: "Puts them back as they were before this turn. What they hold now is kept as a version.",
  deleted: (count: number) => `Deleted ${counted(count, "file")}:`,
  names: (paths: string[], more: number) => paths.join(", ") + (more > 0 ? `, and ${more.toLocaleString()} more` : ""),
  restore: (count: number): string => (count === 1 ? "Restore" : "Restore all"),
  filesOnly: "Undo covers files only.",
  working: "Bringing things back",
  fork: "Fork",
  forkDetail: "An independent copy, with its variables",
  forkNow: "Fork this session",
  forkBefore: "Fork from before this turn",
  forking: "Forking",
};
