// Words about keeping the user's own files safe from cells.
import { pluralise, formatBytes } from "@/shared/design/quantities";

export const strings = {
  title: "Your files and cells",
  copying: "Making safety copies",
  safe: "Files can be restored",
  someReadOnly: (count: number) => `${count.toLocaleString()} protected`,
  someUnprotected: (count: number) => `${count.toLocaleString()} unprotected`,
  kept: (files: number, bytes: number) =>
    `Assay holds a copy of ${pluralise(files, "file")} (${formatBytes(bytes)}) outside this folder. If a cell overwrites or deletes one of them, you can restore it.`,
  readOnly: "Protected",
  readOnlyText: "There is no copy of these, so Assay asks you before a cell changes one.",
  unprotected: "Unprotected",
  unprotectedText: "There is no copy of these, and cells can change or delete them.",
  allow: "Allow changes",
  confirmTitle: "Let cells change this without asking?",
  confirm: (path: string) => `There is no copy of “${path}”. What a cell overwrites or deletes there is lost for good.`,
  andMore: (count: number) => `and ${count.toLocaleString()} more`,
};
