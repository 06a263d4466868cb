// Words about saving and waking variables.
import type { Snapshot } from "@/shared/api/bindings";
import { pluralise, formatBytes, formatDateTime } from "@/shared/design/quantities";

const NAMES_SHOWN = 12;

export const strings = {
  sleep: "Sleep",
  sleepDetail: "Saves the variables and frees the memory",
  wake: "Wake",
  saved: ({ size, saved_at }: Snapshot) => `${formatBytes(size)}, saved ${formatDateTime(saved_at)}`,
  transfer: {
    saving: (language: string) => `Saving the ${language} variables`,
    waking: (language: string) => `Waking the ${language} variables`,
  },
  amount: (done: number, total: number | null) =>
    total === null ? formatBytes(done) : `${formatBytes(done)} of ${formatBytes(total)}`,
  skip: "Skip",
  skipHint: { saving: "Give up this save", waking: "Start with no variables. The saved ones are kept." },
  unsaved(language: string, names: string[]) {
    const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
    // R keeps the rest of a value that holds a connection.
    const fate = language === "R" ? "not kept, or only in part" : "not kept";
    return `These parts of the ${language} state were ${fate}: ${names.slice(0, NAMES_SHOWN).join(", ")}${more}.`;
  },
  remake: (count: number) => `Rerun the ${count === 1 ? "cell" : pluralise(count, "cell")} that made them`,
  checkpoints: (language: string, count: number) =>
    count === 1
      ? `There is a checkpoint of an earlier kernel's ${language} variables.`
      : `There are ${count} checkpoints of earlier kernels' ${language} variables.`,
  discard: "Delete",
  clearTitle: (language: string) => `Delete the saved ${language} variables?`,
  clearText: (saved: string) => `They cannot be brought back (${saved}). Cells and files stay.`,
  clear: { stop_kernel: "Delete and stop", restart_kernel: "Delete and restart" },
  memoryIsShort: (language: string) =>
    `This computer is short of memory. The idle ${language} kernel can save its variables and sleep until the next cell.`,
  recover: "Restore the checkpoint",
  recovered: (language: string, count: number) =>
    `The ${language} variables are back as they were at the checkpoint.` +
    (count > 0 ? ` ${pluralise(count, "cell")} ran after it.` : ""),
  fatalLeftOut: "The cell that ended the kernel is left out, since it could do so again.",
  rerun: (count: number) => `Rerun ${pluralise(count, "cell")}`,
  dismiss: "Dismiss",
  quitting: "Saving variables",
  quittingText: "Assay will close when they are saved. If you skip, what changed in them since the last save is lost.",
  closing: "Closing the kernels",
  settings: {
    title: "Sleeping kernels",
    lead: "An idle kernel saves a checkpoint and keeps running. It can sleep instead, which frees its memory until the next cell.",
    after: "Sleep when idle for",
    never: "Never sleep",
    limit: "Do neither when holding more than",
    time(seconds: number) {
      if (seconds % 3600 === 0) return pluralise(seconds / 3600, "hour");
      return seconds % 60 === 0 ? pluralise(seconds / 60, "minute") : pluralise(seconds, "second");
    },
    size: (bytes: number) => (bytes > 0 && bytes % 2 ** 30 === 0 ? `${bytes / 2 ** 30} GiB` : formatBytes(bytes)),
  },
};
