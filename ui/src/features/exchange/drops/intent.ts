// Decides what to do with files that are dropped or picked.

export type Intent = "copy" | "in_place" | "notebook" | "package";

export interface DroppedFiles {
  paths: string[];
  /** Whether it is one folder and nothing else. */
  isFolder: boolean;
  /** A browser hands over a folder's files, and not its place, so nobody can work in it. */
  isUpload?: boolean;
}

export const NOTEBOOK_EXTENSIONS = ["ipynb", "Rmd", "rmd", "qmd"];
export const PACKAGE_EXTENSION = "assay";

const extensionOf = (path: string) => /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
export const isPackage = (path: string) => extensionOf(path) === PACKAGE_EXTENSION;
const isNotebook = (path: string) => NOTEBOOK_EXTENSIONS.includes(extensionOf(path));

/** A notebook that comes together with other files is copied like them. */
export function intentOf({ paths, isFolder, isUpload }: DroppedFiles, onSidebar: boolean): Intent {
  if (isFolder) return onSidebar && !isUpload ? "in_place" : "copy";
  if (paths.every(isPackage)) return "package";
  return paths.every((path) => isNotebook(path) || isPackage(path)) ? "notebook" : "copy";
}
