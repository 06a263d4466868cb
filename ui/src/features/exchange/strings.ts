// Words about opening and exporting sessions.
const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const strings = {
  open: "Open",
  folder: "Work in a folder…",
  folderDetail: "In place: results are saved there",
  folderDialog: "Work in a folder",
  notebook: "Open a notebook…",
  notebookDetail: "Jupyter, R Markdown, Quarto or # %% cells",
  notebooks: "Notebooks",
  package: "Open a session package…",
  packageDetail: "An .assay file",
  packages: "Session packages",
  opening: "Opening",
  saveAs: "Save as a notebook file…",
  saveAsDetail: "The session is tied to it from then on",
  saveAsLead: "A path in the workspace. Its ending chooses the format: .ipynb, .Rmd, .qmd, .py or .R.",
  fileName: "File name",
  save: "Save",
  export: "Export",
  formats: {
    html: { label: "Report as HTML", detail: "One file that reads offline" },
    markdown: { label: "Report as Markdown", detail: "To edit further" },
    notebook: { label: "Notebook", detail: "Without replaced cells and failed tries" },
    everything: { label: "Notebook with every try", detail: "All cells, as they ran" },
    bibtex: { label: "Sources as BibTeX", detail: "What the answers cite" },
    package: { label: "Session package", detail: "History and files, with no keys" },
  },
  listing: "Listing the contents",
  holds: (turns: number, cells: number, files: number) =>
    `The package will hold ${counted(turns, "question")}, ${counted(cells, "cell")} and ${counted(files, "file")}.`,
  earlierVersions: (count: number) => `and ${counted(count, "earlier version")}`,
  withEarlier: (runs: number) =>
    `Include earlier versions of files${runs > 0 ? `, and ${counted(runs, "earlier run")} of cells` : ""}`,
  moreFiles: (count: number) => `Show more (${count} left)`,
  secretsAreMasked: "Keys and passwords that Assay recognises are masked.",
  savePackage: "Save package…",
  changedFile: (name: string) => `“${name}” has changed`,
  changedFileDetail:
    "It was changed after this session imported or exported it, and the session does not have those changes. If you overwrite it, Assay keeps a copy.",
  overwrite: "Overwrite",
  exporting: (name: string) => `Writing ${name}`,
  imported: (name: string) => `Opened ${name}, but not all of it could be kept`,
  exported: (name: string) => `Saved ${name}`,
  reveal: "Show in folder",
  dismiss: "Dismiss",
};
